/* Raw scores -> log odds, a threshold and a confidence. */
#ifndef LCT_RULE_H
#define LCT_RULE_H

#include "reader.h"

#define LCT_RULE_TAG LCT_TAG('R', 'U', 'L', 'E')
#define LCT_MILLION 1000000

/* Point i is the value at 2 to the power i. */
typedef int16_t lct_curve[LCT_CURVE_POINTS];

/* Laid out as in the file. */
typedef struct {
    int32_t guests_per_million, least_frames, least_enrolment, wanted_enrolment, table_weight;
    int32_t oddness_weight, stranger_weight, noise_allowance, room_margin, noisy_margin, lone_margin;
    int32_t usual_closeness, close_stranger_share;
    lct_curve clip_gain, clip_offset, enrolment_gain, enrolment_offset, threshold;
} lct_rule;

bool lct_rule_read(const lct_rule **rule, lct_reader *model);

int32_t lct_scale_by_enrolment(const lct_rule *rule, int32_t likeness_q15, int32_t enrolled_frames);

/* log2 of the odds, in Q8. */
int32_t lct_calibrate(const lct_rule *rule, int32_t raw_q15, int32_t frames, int32_t enrolled_frames);
int32_t lct_threshold(const lct_rule *rule, int32_t guests_per_million, int32_t speakers);

/* The odds themselves, in Q16, limited so that any list's add up in 64 bits. */
uint64_t lct_odds(int32_t score);
int32_t lct_share_q15(uint64_t part, uint64_t whole);

#endif
