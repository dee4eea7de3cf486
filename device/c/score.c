#include "score.h"

#include "fixed.h"

static uint32_t narrow_counts(locutor *voice) {
    const lct_statistics *statistics = &voice->statistics;
    uint32_t total = 0;
    int excess = lct_max(lct_top_bit((uint32_t)statistics->frames * LCT_SHARES) - 14, 0);
    for (int k = 0; k < voice->model.tables.codewords; k++) {
        int32_t count = statistics->counts[k] >> excess;
        voice->narrow_counts[k] = (int16_t)count;
        total += (uint32_t)count;
    }
    return total;
}

/* A voice that lies far along the directions in which voices differ is like many other voices. */
static int32_t stranger_q15(const locutor *voice, const lct_vector *vector) {
    const lct_slope_settings *slopes = &voice->model.slopes;
    uint32_t squares_q24 = 1;
    for (int direction = slopes->nuisance + 1; direction < slopes->directions; direction++) {
        int32_t coordinate = lct_coordinate_q15(vector, slopes, voice->kernels, direction);
        squares_q24 += (uint32_t)(coordinate * coordinate >> 6);
    }
    int32_t length_q12 = lct_exp2(lct_log2(squares_q24) >> 1);
    const lct_rule *rule = voice->model.rule;
    return (length_q12 * rule->stranger_weight >> 9) - (vector->probes_q15[LCT_DIN] * rule->noise_allowance >> 15);
}

/* The squared length of the speakers' sum holds the cosine of every pair. */
int32_t lct_closeness_q15(const locutor *voice) {
    const lct_model *model = &voice->model;
    int count = lct_min(voice->speaker_count, LCT_CLOSENESS_SPEAKERS);
    const int8_t *slopes[LCT_CLOSENESS_SPEAKERS];
    int16_t steps_q22[LCT_CLOSENESS_SPEAKERS];
    if (count < 2) return 0;
    for (int i = 0; i < count; i++) {
        lct_speaker speaker = lct_speaker_view(voice->speakers[i], model);
        slopes[i] = speaker.slopes;
        steps_q22[i] = (int16_t)lct_saturate((speaker.numbers->unit >> 8) * speaker.numbers->inverse_length >> 11);
    }
    int32_t squares_q20 = 0;
    for (int at = 0; at < model->tables.codewords * model->tables.width; at++) {
        int32_t sum_q22 = 0;
        for (int i = 0; i < count; i++) sum_q22 += slopes[i][at] * steps_q22[i];
        int32_t sum_q12 = lct_saturate(lct_round_shift(sum_q22, 10));
        squares_q20 = lct_min(squares_q20 + lct_round_shift(sum_q12 * sum_q12, 4), 1 << 30);
    }
    return lct_divide(lct_max((squares_q20 >> 5) - (count << 15), 0), count * (count - 1));
}

/* The others' likeness shows what the channel adds, but no longer how like a stranger can be on top of it. */
static int32_t shared_q15(const locutor *voice, int32_t stranger) {
    const lct_rule *rule = voice->model.rule;
    int32_t excess_q15 = lct_max(voice->closeness_q15 - rule->usual_closeness, 0);
    int32_t share_q12 = lct_min(2 * excess_q15, rule->close_stranger_share); /* Whole at an excess of 1/16. */
    return lct_saturate(stranger) * share_q12 >> 12;
}

void lct_query_prepare(lct_query *query, locutor *voice) {
    const lct_model *model = &voice->model;
    query->count_total = narrow_counts(voice);
    if (model->slopes.directions) {
        query->vector = lct_vector_of(&voice->statistics, &model->slopes, &model->tables, voice->gains);
        query->stranger_q15 = stranger_q15(voice, &query->vector);
        query->shared_q15 = shared_q15(voice, query->stranger_q15);
        int32_t *voicelessness = &query->vector.probes_q15[LCT_VOICELESSNESS];
        if (voice->listener.speaking) *voicelessness = lct_min(*voicelessness * LCT_STREAM_DOUBT, INT16_MAX);
    }
}

/* The mean over frames of log2 P(k | speaker) / P(k). Adding 128 to each entry keeps the division unsigned. */
static int32_t table_score_q12(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    int32_t sum = voice->kernels->dot(speaker->table, voice->narrow_counts, voice->model.tables.codewords);
    return (int32_t)((((uint32_t)sum + 128 * query->count_total) << 8) / query->count_total) - (128 << 8);
}

int32_t lct_likeness_q15(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    const lct_rule *rule = voice->model.rule;
    const lct_speaker_numbers *numbers = speaker->numbers;
    int32_t likeness = table_score_q12(voice, query, speaker) * rule->table_weight >> 9;
    if (voice->model.slopes.directions) {
        int64_t sum = voice->kernels->dot_rows(&query->vector.rows, speaker->slopes);
        int32_t product = lct_product_q15(&query->vector, sum, numbers->unit) - numbers->along_centre;
        likeness += product * numbers->inverse_length >> 11;
    }
    return lct_scale_by_enrolment(rule, likeness, numbers->frames) - (numbers->oddness * rule->oddness_weight >> 12);
}

int32_t lct_baseline_q15(const lct_rule *rule, const lct_query *query, int32_t others_likeness_q15,
                         int32_t noisiness_q15, uint32_t others_noisiness_q15) {
    /* The margin for a lone speaker falls with the cube of the number who show what the room is like. */
    int32_t log_company = lct_log2(others_noisiness_q15 + (1u << 15)) - 15 * LCT_OCTAVE;
    int32_t lone = rule->lone_margin * lct_exp2(15 * LCT_OCTAVE - 3 * log_company) >> 15;
    int32_t room = others_likeness_q15 + rule->room_margin + (noisiness_q15 * lone >> 15) +
                   lct_max(noisiness_q15 * rule->noisy_margin >> 15, query->shared_q15);
    return lct_max(query->stranger_q15, room) + query->vector.probes_q15[LCT_VOICELESSNESS];
}
