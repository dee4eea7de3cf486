/* Statistics against a speaker's tables -> a raw score. */
#ifndef LCT_SCORE_H
#define LCT_SCORE_H

#include "speaker.h"
#include "state.h"

/* What the scores of one utterance have in common. */
typedef struct {
    uint32_t count_total;
} lct_query;

/* Needs at least one frame. Valid until more audio is fed. */
lct_query lct_query_prepare(locutor *voice);
int32_t lct_raw_score_q15(const locutor *voice, const lct_query *query, const lct_speaker *speaker);

#endif
