#include "model/rule.h"

#include "base/fixed.h"

/* Returns its rows. */
static int read_layer(lct_reader *section, int most_rows, int columns) {
    int rows = lct_read_number(section, 0, most_rows / LCT_LANES) * LCT_LANES;
    lct_read_vector(section, rows ? (columns + 1) / 2 : 0, (size_t)rows * 2 * sizeof(int16_t));
    return rows;
}

bool lct_rule_read(const lct_rule **rule, lct_reader *model, int inputs) {
    lct_reader section = lct_read_section(model, LCT_RULE_TAG);
    *rule = (const void *)section.next;
    lct_read_number(&section, 1, LCT_MILLION);
    for (int i = 0; i < 3; i++) lct_read_number(&section, 1, LCT_COUNT_LIMIT);
    for (int i = 0; i < 6; i++) lct_read_number(&section, i == 1 ? 0 : -INT16_MAX, INT16_MAX);
    lct_read_bytes(&section, offsetof(lct_rule, probe_blocks) - offsetof(lct_rule, clip_gain));
    int probes = read_layer(&section, LCT_MAX_PROBES, inputs);
    read_layer(&section, LCT_MAX_HIDDEN, 3 * probes);
    if (section.left) lct_read_number(&section, 0, INT16_MAX);
    return section.ok;
}

static lct_matrix layer_at(const int32_t *shape) {
    return (lct_matrix){(const void *)(shape + 2), shape[0] * LCT_LANES, shape[1]};
}

lct_matrix lct_probe_layer(const lct_rule *rule) { return layer_at(&rule->probe_blocks); }

lct_matrix lct_hidden_layer(const lct_rule *rule) {
    return layer_at((const int32_t *)(rule + 1) + rule->probe_blocks * LCT_LANES * rule->probe_pairs);
}

int32_t lct_phrase_margin(const lct_rule *rule) {
    lct_matrix hidden = lct_hidden_layer(rule);
    const int32_t *margin = (const int32_t *)hidden.blocks + hidden.rows * hidden.pairs;
    const int32_t *start = (const int32_t *)rule; /* The section's size precedes it. */
    return margin - start < start[-1] / 4 ? *margin : 0;
}

static int32_t interpolate_log(const lct_curve curve, int32_t log_argument) {
    int32_t at = lct_clamp(log_argument, 0, (LCT_CURVE_POINTS - 1) * LCT_OCTAVE - 1), point = at >> 8;
    return curve[point] + ((curve[point + 1] - curve[point]) * (at & 255) >> 8);
}

int32_t lct_interpolate(const lct_curve curve, int32_t argument) {
    return interpolate_log(curve, lct_log2((uint32_t)argument));
}

int32_t lct_normalise_duration(const lct_rule *rule, int32_t similarity_q15, int32_t frames, int32_t enrolled_frames) {
    int32_t clip = lct_log2((uint32_t)frames), enrolment = lct_log2((uint32_t)enrolled_frames);
    int64_t scaled = (int64_t)similarity_q15 * interpolate_log(rule->enrolment_gain, enrolment) >> 12;
    int32_t offset = interpolate_log(rule->clip_offset, clip) + interpolate_log(rule->enrolment_offset, enrolment);
    return lct_saturate((int32_t)(scaled * interpolate_log(rule->clip_gain, clip) >> 13) + offset);
}

int32_t lct_threshold(const lct_rule *rule, int32_t guests_per_million, int32_t speakers) {
    if (guests_per_million == LCT_MILLION) return INT32_MIN;
    int32_t rarity = lct_log2(LCT_MILLION) - lct_log2((uint32_t)guests_per_million);
    return lct_interpolate(rule->threshold, speakers) + interpolate_log(rule->rate_margin, rarity);
}

uint64_t lct_odds(int32_t score) {
    int32_t limited = lct_clamp(score, -16 * LCT_OCTAVE, 31 * LCT_OCTAVE);
    uint64_t mantissa_q16 = (uint64_t)lct_exp2(16 * LCT_OCTAVE + (limited & 255));
    return limited < 0 ? mantissa_q16 >> -(limited >> 8) : mantissa_q16 << (limited >> 8);
}

int32_t lct_share_q15(uint64_t part, uint64_t whole) {
    int excess = lct_max(lct_top_bit64(whole) - 15, 0);
    return lct_min((int32_t)(((uint32_t)(part >> excess) << 15) / (uint32_t)(whole >> excess)), INT16_MAX);
}
