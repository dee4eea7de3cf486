/* Finds the two least alike sides of a recording, from the cosines between its segments. */
#ifndef LCT_CLUSTERS_H
#define LCT_CLUSTERS_H

#include <stdbool.h>

#include "base/constants.h"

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

bool lct_has_member(const lct_cluster *cluster, int member);

/* Whether its members lie in more than one run. */
bool lct_recurs(const lct_cluster *cluster);

/* The last `count` members, from the last one back. */
lct_cluster lct_last_first(const lct_cluster *whole, int count);

/* Parts the first few members from the rest, in the same form. False if they are not unlike the rest. */
bool lct_split_edge(lct_cluster sides[2], const lct_cluster *whole, const lct_cosines *cosines);

/* A side without its least typical third, which holds the segments where one sound gives way to the other. */
lct_cluster lct_core(const lct_cluster *side);

/* Whether the sides' cores are far less like each other than each is like itself. */
bool lct_are_distinct(const lct_cluster sides[2], const lct_cosines *cosines);

/* Whether most of the segments have another with the same words, as in a phrase that is said several times. Where a
 * take runs over several, that one must also be closer than their neighbours, or the voice may just be even. */
bool lct_repeat_words(const lct_cosines *cosines, int count, int codewords, bool long_takes);

#endif
