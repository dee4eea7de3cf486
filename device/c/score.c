#include "score.h"

#include "fixed.h"

lct_query lct_query_prepare(locutor *voice) {
    const lct_statistics *statistics = &voice->statistics;
    lct_query query = {0};
    int excess = lct_max(lct_top_bit((uint32_t)statistics->frames * LCT_SHARES) - 14, 0);
    for (int k = 0; k < voice->model.tables.codewords; k++) {
        int32_t count = statistics->counts[k] >> excess;
        voice->scratch[k] = (int16_t)count;
        query.count_total += (uint32_t)count;
    }
    return query;
}

/* The mean over frames of log2 P(k | speaker) / P(k). Adding 128 to each entry keeps the division unsigned.
 */
static int32_t table_score_q12(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    int32_t sum = voice->kernels->dot(speaker->table, voice->scratch, voice->model.tables.codewords);
    return (int32_t)((((uint32_t)sum + 128 * query->count_total) << 8) / query->count_total) - (128 << 8);
}

int32_t lct_raw_score_q15(const locutor *voice, const lct_query *query, const lct_speaker *speaker) {
    return table_score_q12(voice, query, speaker) * voice->model.rule->table_weight >> 9;
}
