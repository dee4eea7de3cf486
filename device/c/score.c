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
    return (length_q12 * rule->stranger_weight >> 9) -
           (vector->probes_q15[LCT_NOISINESS] * rule->noise_allowance >> 15);
}

void lct_query_prepare(lct_query *query, locutor *voice) {
    const lct_model *model = &voice->model;
    query->count_total = narrow_counts(voice);
    if (model->slopes.directions) {
        query->vector = lct_vector_of(&voice->statistics, &model->slopes, &model->tables, voice->gains);
        query->stranger_q15 = stranger_q15(voice, &query->vector);
    }
}

/* The mean over frames of log2 P(k | speaker) / P(k). Adding 128 to each entry keeps the division unsigned.
 */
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
    return lct_scale_by_enrolment(rule, likeness, numbers->frames) -
           (numbers->oddness * rule->oddness_weight >> 12);
}

int32_t lct_baseline_q15(const lct_rule *rule, const lct_query *query, int32_t others_likeness_q15,
                         int32_t noisiness_q15, uint32_t others_noisiness_q15) {
    /* The margin for a lone speaker falls with the cube of the number who show what the room is like. */
    int32_t log_company = lct_log2(others_noisiness_q15 + (1u << 15)) - 15 * LCT_OCTAVE;
    int32_t lone = rule->lone_margin * lct_exp2(15 * LCT_OCTAVE - 3 * log_company) >> 15;
    int32_t room =
        others_likeness_q15 + rule->room_margin + (noisiness_q15 * (rule->noisy_margin + lone) >> 15);
    return lct_max(query->stranger_q15, room) + query->vector.probes_q15[LCT_VOICELESSNESS];
}
