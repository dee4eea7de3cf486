#include "features/cepstra.h"

#include <string.h>

#include "base/fixed.h"

bool lct_features_read(lct_feature_settings *settings, lct_reader *model, int bands, int max_features) {
    lct_reader section = lct_read_section(model, LCT_TAG('F', 'E', 'A', 'T'));
    lct_mean_settings *mean = &settings->mean;
    lct_read_matrix(&section, &settings->matrix, lct_read_number(&section, 1, LCT_MAX_STATICS), bands + 1);
    settings->gate.margin = lct_read_number(&section, -1, INT16_MAX);
    settings->gate.rise = lct_read_number(&section, 0, 1024);
    settings->gate.run = lct_read_number(&section, 1, 64);
    settings->gate.before = lct_read_number(&section, LCT_CONTEXT, 64);
    settings->gate.after = lct_read_number(&section, 0, 1024);
    mean->count = lct_read_number(&section, 1, max_features);
    settings->source = lct_read_bytes(&section, (size_t)mean->count);
    settings->order = lct_read_vector(&section, mean->count, 1);
    mean->prior = lct_read_vector(&section, mean->count, sizeof(int16_t));
    mean->share = lct_read_vector(&section, mean->count, sizeof(int16_t));
    mean->prior_frames = (int16_t)lct_read_number(&section, 0, 256);
    mean->memory = lct_read_number(&section, 64, 32768);
    mean->look_ahead = lct_read_number(&section, 0, 1024);
    if (!section.ok) return false;

    mean->centred = 0;
    for (int i = 0; i < mean->count; i++) {
        if (mean->share[i]) mean->centred = (uint8_t)lct_min((i | 7) + 1, mean->count);
        if (settings->source[i] >= settings->matrix.rows || settings->order[i] > 2) return false;
    }
    mean->any_whole = !lct_all_within(mean->share, mean->count, 0, LCT_WHOLE_SHARE - 1);
    return lct_all_within(mean->share, mean->count, 0, LCT_WHOLE_SHARE);
}

static int ring_length(const lct_feature_settings *settings) { return settings->gate.before + LCT_CONTEXT + 1; }

void lct_features_alloc(lct_features *state, const lct_feature_settings *settings, lct_arena *arena) {
    state->history = lct_alloc(arena, ring_length(settings) * settings->matrix.rows, sizeof(int16_t));
    lct_mean_alloc(&state->mean, &settings->mean, arena);
}

void lct_features_reset(lct_features *state, const lct_feature_settings *settings) {
    state->newest = state->delayed = 0;
    state->pending = -1;
    lct_gate_reset(&state->gate, &settings->gate);
    lct_mean_reset(&state->mean, &settings->mean);
}

static int16_t *row_after(const lct_features *state, const lct_feature_settings *settings, int steps) {
    int row = state->newest + steps, length = ring_length(settings);
    return state->history + (row < length ? row : row - length) * settings->matrix.rows;
}

static void remember(lct_features *state, const lct_feature_settings *settings, const int16_t *statics) {
    memcpy(row_after(state, settings, 1), statics, (size_t)settings->matrix.rows * sizeof *statics);
    if (++state->newest == ring_length(settings)) state->newest = 0;
}

static bool apply_gate(lct_features *state, const lct_feature_settings *settings, const lct_kernels *kernels,
                       const int16_t *loudness, int16_t *out) {
    bool keep = lct_gate_step(&state->gate, &settings->gate, loudness);
    if (state->delayed < settings->gate.before) {
        state->delayed++;
        return false;
    }
    state->pending--;
    if (!keep) return false;

    int width = settings->matrix.rows;
    const int16_t *rows[2 * LCT_CONTEXT + 1], *row = row_after(state, settings, 0);
    const int16_t *end = state->history + ring_length(settings) * width;
    for (int i = 0; i <= 2 * LCT_CONTEXT; i++) rows[i] = row = row + width == end ? state->history : row + width;
    kernels->gather(out, rows, width, settings->source, settings->order, settings->mean.count);
    return lct_mean_push(&state->mean, &settings->mean, kernels, out);
}

bool lct_features_push(lct_features *state, const lct_feature_settings *settings, const lct_kernels *kernels,
                       const lct_levels *levels, int16_t *out) {
    int16_t statics[LCT_MAX_STATICS];
    kernels->project(statics, &settings->matrix, levels->bands);
    if (state->pending < 0) {
        for (int i = 0; i < LCT_CONTEXT; i++) remember(state, settings, statics);
        state->pending = 0;
    }
    remember(state, settings, statics);
    state->pending++;
    return apply_gate(state, settings, kernels, levels->loudness, out);
}

bool lct_features_drain(lct_features *state, const lct_feature_settings *settings, const lct_kernels *kernels,
                        int16_t *out) {
    while (state->pending > 0) {
        remember(state, settings, row_after(state, settings, 0));
        if (apply_gate(state, settings, kernels, NULL, out)) return true;
    }
    return lct_mean_drain(&state->mean, &settings->mean, kernels, out);
}
