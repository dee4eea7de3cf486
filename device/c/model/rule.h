/* The learnt numbers that turn similarities into log odds, a threshold and a confidence. */
#ifndef LCT_RULE_H
#define LCT_RULE_H

#include "features/reader.h"

#define LCT_RULE_TAG LCT_TAG('R', 'U', 'L', 'E')
#define LCT_MILLION 1000000

/* The two best scores. */
typedef struct {
    int32_t best, runner_up;
} lct_leaders;

/* Point i is the value at 2 to the power i. */
typedef int16_t lct_curve[LCT_CURVE_POINTS];

/* Laid out as in the file. The probes' matrix follows, then the hidden layer's. */
typedef struct {
    int32_t guests_per_million, least_frames, least_enrolment, wanted_enrolment;
    int32_t table_weight, background_weight, channel_weight, embedding_weight, non_speech_weight, odds_offset;
    lct_curve clip_gain, clip_offset, enrolment_gain, enrolment_offset;
    lct_curve guest_weight, rival_weight, rival_margin, threshold, rate_margin;
    int16_t mean_weights[LCT_MAX_HIDDEN], spread_weights[LCT_MAX_HIDDEN];
    int32_t probe_blocks, probe_pairs;
} lct_rule;

/* The probes take `inputs` values. */
bool lct_rule_read(const lct_rule **rule, lct_reader *model, int inputs);

lct_matrix lct_probe_layer(const lct_rule *rule);
lct_matrix lct_hidden_layer(const lct_rule *rule);

/* The spreads, in Q8, that a guest gains by saying a speaker's phrase. 0 in a rule from before phrases. */
int32_t lct_phrase_margin(const lct_rule *rule);

/* The curve's value at a positive argument. */
int32_t lct_interpolate(const lct_curve curve, int32_t argument);

/* Brings a similarity to one scale, in Q8, for all lengths of clip and enrolment. */
int32_t lct_normalise_duration(const lct_rule *rule, int32_t similarity_q15, int32_t frames, int32_t enrolled_frames);

/* log2 of the odds, in Q8. Any score passes at a guest rate of a million. */
int32_t lct_threshold(const lct_rule *rule, int32_t guests_per_million, int32_t speakers);

/* The odds themselves, in Q16. */
uint64_t lct_odds(int32_t score);
int32_t lct_share_q15(uint64_t part, uint64_t whole);

#endif
