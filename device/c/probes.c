#include "probes.h"

#include <string.h>

#include "fixed.h"

lct_supervector lct_clip_supervector(locutor *voice) {
    const lct_model *model = &voice->model;
    lct_supervector vector = {{NULL, NULL, 0, 0}, 0};
    if (model->slopes.directions)
        vector = lct_supervector_of(&voice->statistics, &model->slopes, &model->tables, voice->gains);
    for (int i = 0; i < model->slopes.nuisance; i++) {
        voice->scratch[model->tables.codewords + i] =
            (int16_t)lct_coordinate_q15(&vector, &model->slopes, voice->kernels, i + 1);
    }
    return vector;
}

static int16_t root_q15(int32_t log_share) {
    return (int16_t)lct_exp2(15 * LCT_OCTAVE + (lct_min(log_share, -1) >> 1));
}

static void probe(lct_probes *probes, const locutor *voice, int32_t frames) {
    lct_matrix matrix = lct_probe_layer(voice->model.rule);
    int16_t *end = voice->scratch + lct_probe_inputs(&voice->model);
    end[-2] = root_q15(lct_log2(LCT_SHORTEST) - lct_log2((uint32_t)frames));
    end[-1] = INT16_MAX, end[0] = 0; /* For the bias, and to fill a pair. */
    memset(probes, 0, sizeof *probes);
    voice->kernels->project(probes->q10, &matrix, voice->scratch);
}

void lct_probe_clip(lct_probes *probes, const locutor *voice) {
    int32_t log_total = lct_log2((uint32_t)voice->statistics.frames * LCT_SHARES);
    for (int k = 0; k < voice->model.tables.codewords; k++) {
        int32_t count = voice->statistics.counts[k];
        voice->scratch[k] = count ? root_q15(lct_log2((uint32_t)count) - log_total) : 0;
    }
    probe(probes, voice, voice->statistics.frames);
}

void lct_probe_speaker(lct_probes *probes, const locutor *voice, const locutor_speaker *record) {
    const lct_model *model = &voice->model;
    lct_speaker speaker = lct_speaker_view(record, model);
    for (int k = 0; k < model->tables.codewords; k++)
        voice->scratch[k] = root_q15(speaker.table[k] * (1 << LCT_TABLE_STEP_BITS) + model->tables.background[k]);
    memcpy(voice->scratch + model->tables.codewords, speaker.nuisance,
           (size_t)model->slopes.nuisance * sizeof(int16_t));
    probe(probes, voice, speaker.numbers->frames);
}

bool lct_is_non_speech(locutor *voice) {
    lct_probes probes;
    lct_clip_supervector(voice);
    lct_probe_clip(&probes, voice);
    return probes.q10[LCT_NON_SPEECH] > 0;
}

int32_t locutor_noisiness(const locutor *voice, const locutor_speaker *speaker) {
    lct_probes probes;
    lct_probe_speaker(&probes, voice, speaker);
    return lct_clamp((1 << 14) + 4 * probes.q10[LCT_NOISY], 0, INT16_MAX);
}
