/* Statistics against a speaker's tables -> their similarity. */
#ifndef LCT_SCORE_H
#define LCT_SCORE_H

#include "recognizer/probes.h"

/* What the similarities of one utterance have in common. */
typedef struct {
    uint32_t count_total;
    lct_supervector vector;
    const int16_t *embedding; /* Or NULL. */
} lct_query;

/* Needs at least one frame. Valid until more audio is fed, or anything is probed. */
void lct_query_prepare(lct_query *query, locutor *voice);

/* Normalised for both durations, in Q8. */
int32_t lct_similarity(const locutor *voice, const lct_query *query, const locutor_speaker *speaker);

#endif
