#include "rule.h"

#include "fixed.h"

bool lct_rule_read(const lct_rule **rule, lct_reader *model) {
    lct_reader section = lct_read_section(model, LCT_RULE_TAG);
    *rule = (const void *)section.next;
    lct_read_number(&section, 1, LCT_MILLION);
    for (int i = 0; i < 3; i++) lct_read_number(&section, 1, LCT_COUNT_LIMIT);
    for (int i = 0; i < 9; i++) lct_read_number(&section, -INT16_MAX, INT16_MAX);
    lct_read_bytes(&section, sizeof **rule - offsetof(lct_rule, clip_gain));
    return section.ok;
}

static int32_t follow(const lct_curve curve, int32_t log_argument) {
    int32_t at = lct_clamp(log_argument, 0, (LCT_CURVE_POINTS - 1) * LCT_OCTAVE - 1), point = at >> 8;
    return curve[point] + ((curve[point + 1] - curve[point]) * (at & 255) >> 8);
}

int32_t lct_scale_by_enrolment(const lct_rule *rule, int32_t likeness_q15, int32_t enrolled_frames) {
    return (int32_t)((int64_t)likeness_q15 * follow(rule->enrolment_gain, lct_log2((uint32_t)enrolled_frames)) >> 12);
}

int32_t lct_calibrate(const lct_rule *rule, int32_t raw_q15, int32_t frames, int32_t enrolled_frames) {
    int32_t clip = lct_log2((uint32_t)frames), enrolment = lct_log2((uint32_t)enrolled_frames);
    int32_t offset = follow(rule->clip_offset, clip) + follow(rule->enrolment_offset, enrolment);
    return (int32_t)((int64_t)raw_q15 * follow(rule->clip_gain, clip) >> 13) + offset;
}

int32_t lct_threshold(const lct_rule *rule, int32_t guests_per_million, int32_t speakers) {
    int32_t rarity = lct_log2(LCT_MILLION) - lct_log2((uint32_t)guests_per_million);
    return follow(rule->threshold, rarity + lct_log2((uint32_t)lct_max(speakers, LCT_HOUSEHOLD)));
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
