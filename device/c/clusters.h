/* Finds the two least alike sides of a recording, from the cosines between its segments. */
#ifndef LCT_CLUSTERS_H
#define LCT_CLUSTERS_H

#include <stdbool.h>

#include "constants.h"

/* Some of a recording's segments, by their places in it. */
typedef struct {
    uint8_t members[LCT_MAX_SEGMENTS];
    int count;
} lct_cluster;

typedef struct {
    int16_t q14[LCT_MAX_SEGMENTS][LCT_MAX_SEGMENTS];
} lct_cosines;

void lct_measure_cosines(lct_cosines *cosines, const int8_t *const *vectors, int count, int length);

/* Parts four members or more into two sides of two or more, each with its most typical members first. */
void lct_split(lct_cluster sides[2], const lct_cluster *whole, const lct_cosines *cosines);

/* A side without its least typical third, which holds the segments where one sound gives way to the other. */
lct_cluster lct_core(const lct_cluster *side);

/* Whether the sides' cores are far less like each other than each is like itself. */
bool lct_are_distinct(const lct_cluster sides[2], const lct_cosines *cosines);

#endif
