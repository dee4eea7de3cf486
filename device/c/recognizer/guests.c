#include "recognizer/guests.h"

#include "base/fixed.h"

lct_guests lct_predict_guests(const locutor *voice, const lct_probes *clip, const locutor_speaker *record) {
    const lct_rule *rule = voice->model.rule;
    lct_matrix layer = lct_hidden_layer(rule);
    lct_probes speaker;
    lct_probe_speaker(&speaker, voice, record);

    int16_t inputs_q10[3 * LCT_MAX_PROBES], hidden_q10[LCT_MAX_HIDDEN];
    for (int i = 0, count = rule->probe_blocks * LCT_LANES; i < count; i++) {
        inputs_q10[i] = clip->q10[i];
        inputs_q10[count + i] = speaker.q10[i];
        inputs_q10[2 * count + i] = lct_saturate(clip->q10[i] * speaker.q10[i] >> 10);
    }
    voice->kernels->project(hidden_q10, &layer, inputs_q10);

    int32_t mean_q14 = 0, log_spread_q14 = 0;
    for (int i = 0; i < layer.rows; i++) {
        mean_q14 += lct_max(hidden_q10[i], 0) * rule->mean_weights[i] >> 8;
        log_spread_q14 += lct_max(hidden_q10[i], 0) * rule->spread_weights[i] >> 8;
    }
    return (lct_guests){lct_saturate(mean_q14 >> 6),
                        lct_clamp(log_spread_q14 >> 6, -LCT_MOST_LOG_SPREAD, LCT_MOST_LOG_SPREAD)};
}
