#include "recognizer/score.h"

#include "base/fixed.h"

/* Adding the background to the counts costs a speaker for unusual codewords, which any guest in their room has too. */
static uint32_t narrow_counts(locutor *voice) {
    const lct_table_settings *tables = &voice->model.tables;
    uint32_t heard = (uint32_t)voice->statistics.frames * LCT_SHARES, total = 0;
    uint32_t added = (uint32_t)((uint64_t)heard * (uint32_t)voice->model.rule->background_weight >> 12);
    int excess = lct_max(lct_top_bit(heard + added) - 14, 0);
    int32_t log_added = lct_log2((added >> excess) + 1);
    for (int k = 0; k < tables->codewords; k++) {
        int32_t usual = added ? lct_min(lct_exp2(log_added + tables->background[k]), LCT_MOST_BACKGROUND) : 0;
        voice->scratch[k] = lct_saturate((voice->statistics.counts[k] >> excess) + usual);
        total += (uint32_t)voice->scratch[k];
    }
    return total;
}

void lct_query_prepare(lct_query *query, locutor *voice) {
    query->count_total = narrow_counts(voice);
    query->vector = lct_describe_clip(voice);
    query->embedding = voice->encoder ? lct_encoder_embed(voice->encoder, voice->kernels) : NULL;
}

/* The mean over frames of log2 P(k | speaker) / P(k). Adding 128 to each entry keeps the division unsigned. */
static int32_t table_score_q12(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    int32_t sum = voice->kernels->dot(speaker->table, voice->scratch, voice->model.tables.codewords);
    return (int32_t)((((uint32_t)sum + 128 * query->count_total) << 8) / query->count_total) - (128 << 8);
}

/* The cosine of the two vectors, with the nuisance directions at a weight of their own. */
static int32_t cosine_q15(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    const lct_model *model = &voice->model;
    const lct_speaker_numbers *numbers = speaker->numbers;
    int32_t along_nuisance = 0;
    for (int i = 0; i < model->slopes.nuisance; i++)
        along_nuisance += lct_nuisance_inputs(voice)[i] * speaker->nuisance[i] >> 15;
    int64_t sum = voice->kernels->dot_rows(&query->vector.rows, speaker->slopes);
    int32_t product = lct_product_q15(&query->vector, sum, numbers->unit) - numbers->along_centre;
    product += lct_saturate(along_nuisance) * model->rule->channel_weight >> 12;
    return lct_saturate(product) * numbers->inverse_length >> 11;
}

int32_t lct_similarity(const locutor *voice, const lct_query *query, const locutor_speaker *record) {
    const lct_model *model = &voice->model;
    const lct_rule *rule = model->rule;
    lct_speaker speaker = lct_speaker_view(record, model);
    int32_t similarity_q15 = table_score_q12(voice, query, &speaker) * rule->table_weight >> 9;
    if (model->slopes.directions) similarity_q15 += cosine_q15(voice, query, &speaker);
    if (lct_dimensions(model)) {
        similarity_q15 += lct_encoder_compare_q15(voice->encoder, query->embedding,
                                                  lct_speaker_embedding(&speaker, model), rule->embedding_weight);
    }
    return lct_normalise_duration(rule, similarity_q15, voice->statistics.frames, speaker.numbers->frames);
}
