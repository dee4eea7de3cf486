/* Statistics against a speaker's tables -> a raw score. */
#ifndef LCT_SCORE_H
#define LCT_SCORE_H

#include "speaker.h"
#include "state.h"

/* What the scores of one utterance have in common. */
typedef struct {
    uint32_t count_total;
    lct_vector vector;
    int32_t stranger_q15; /* What the likest of many strangers would score. */
    int32_t shared_q15;   /* The margin for a microphone or room that all the speakers share. */
} lct_query;

/* The mean cosine between two speakers' slopes, or 0 if that is less. */
int32_t lct_closeness_q15(const locutor *voice);

/* Needs at least one frame. Valid until more audio is fed. */
void lct_query_prepare(lct_query *query, locutor *voice);
int32_t lct_likeness_q15(const locutor *voice, const lct_query *query, const lct_speaker *speaker);

/* What a guest would score against this speaker, for sounding like many or for sharing the speakers' room;
 * and more, for a sound that is unlike any voice. */
int32_t lct_baseline_q15(const lct_rule *rule, const lct_query *query, int32_t others_likeness_q15,
                         int32_t noisiness_q15, uint32_t others_noisiness_q15);

#endif
