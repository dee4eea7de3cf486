#include "recognizer/probes.h"

#include <string.h>

#include "base/fixed.h"

static int16_t *last_inputs(const locutor *voice) { return lct_nuisance_inputs(voice) + voice->model.slopes.nuisance; }

static int16_t fraction_q15(int32_t log) { return (int16_t)lct_exp2(15 * LCT_OCTAVE + lct_min(log, -1)); }

static int16_t root_q15(int32_t log_share) { return fraction_q15(log_share >> 1); }

/* A filter moves every codeword's residuals the same way, and a voice moves each its own. */
static int16_t common_mode_q15(const int16_t *sum_of_rows, int width, int32_t unit_q30) {
    int32_t log_unit = lct_log2((uint32_t)lct_max(unit_q30, 1)) - 30 * LCT_OCTAVE;
    return fraction_q15((lct_log_energy(sum_of_rows, width) >> 1) + log_unit - 4 * LCT_OCTAVE);
}

LCT_NOINLINE static int16_t clip_common_mode_q15(const lct_supervector *vector) {
    const lct_rows *rows = &vector->rows;
    int32_t sums_q19[LCT_MAX_FEATURES] = {0};
    int16_t sum_q7[LCT_MAX_FEATURES];
    for (int k = 0; k < rows->count; k++) {
        for (int i = 0; i < rows->width; i++) sums_q19[i] += rows->values[k * rows->width + i] * rows->gains[k] >> 10;
    }
    for (int i = 0; i < rows->width; i++) sum_q7[i] = lct_saturate(sums_q19[i] >> 12);
    return common_mode_q15(sum_q7, rows->width, vector->inverse_norm_q15 << 8);
}

LCT_NOINLINE static int16_t speaker_common_mode_q15(const lct_speaker *speaker, const lct_table_settings *tables) {
    int16_t sum[LCT_MAX_FEATURES] = {0}; /* It wraps only for a record that no voice could make. */
    for (int k = 0; k < tables->codewords; k++) {
        for (int i = 0; i < tables->width; i++) sum[i] = (int16_t)(sum[i] + speaker->slopes[k * tables->width + i]);
    }
    return common_mode_q15(sum, tables->width, speaker->numbers->unit);
}

static int16_t remainder_q15(int32_t log_length) { return fraction_q15(log_length - LCT_OCTAVE); }

lct_supervector lct_describe_clip(locutor *voice) {
    const lct_model *model = &voice->model;
    lct_supervector vector = {{NULL, NULL, 0, 0}, 0};
    int16_t *last = last_inputs(voice);
    last[LCT_COMMON_MODE] = last[LCT_REMAINDER] = 0;
    if (model->slopes.directions) {
        vector = lct_supervector_of(&voice->statistics, &model->slopes, &model->tables, voice->gains);
        lct_parts parts = lct_decompose(&vector, &model->slopes, voice->kernels, lct_nuisance_inputs(voice));
        last[LCT_COMMON_MODE] = clip_common_mode_q15(&vector);
        last[LCT_REMAINDER] = remainder_q15(parts.log_remainder);
    }
    return vector;
}

static void probe(lct_probes *probes, const locutor *voice, int32_t frames) {
    lct_matrix matrix = lct_probe_layer(voice->model.rule);
    int16_t *last = last_inputs(voice);
    last[LCT_SHORTNESS] = root_q15(lct_log2(LCT_SHORTEST) - lct_log2((uint32_t)frames));
    last[LCT_ONE] = INT16_MAX;
    last[LCT_LAST_INPUTS] = 0; /* To fill a pair. */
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
    memcpy(lct_nuisance_inputs(voice), speaker.nuisance, (size_t)model->slopes.nuisance * sizeof(int16_t));
    int16_t *last = last_inputs(voice);
    last[LCT_COMMON_MODE] = last[LCT_REMAINDER] = 0;
    if (model->slopes.directions) {
        last[LCT_COMMON_MODE] = speaker_common_mode_q15(&speaker, &model->tables);
        last[LCT_REMAINDER] =
            remainder_q15(11 * LCT_OCTAVE - lct_log2((uint32_t)lct_max(speaker.numbers->inverse_length, 1)));
    }
    probe(probes, voice, speaker.numbers->frames);
}

bool lct_is_non_speech(locutor *voice) {
    lct_probes probes;
    lct_describe_clip(voice);
    lct_probe_clip(&probes, voice);
    return probes.q10[LCT_NON_SPEECH] > 0;
}

int32_t locutor_noisiness(const locutor *voice, const locutor_speaker *speaker) {
    lct_probes probes;
    lct_probe_speaker(&probes, voice, speaker);
    return lct_clamp((1 << 14) + 4 * probes.q10[LCT_NOISY], 0, INT16_MAX);
}
