/* Levels -> statics -> the chosen statics and deltas of the frames that pass the gate, less their mean. */
#ifndef LCT_CEPSTRA_H
#define LCT_CEPSTRA_H

#include "features/bands.h"
#include "features/gate.h"
#include "features/mean.h"

typedef struct {
    lct_matrix matrix;
    const uint8_t *source, *order;
    lct_gate_settings gate;
    lct_mean_settings mean;
} lct_feature_settings;

typedef struct {
    int16_t *history; /* A ring of statics, long enough for the gate to look ahead and the deltas back. */
    int newest;
    int pending; /* Frames that the gate has yet to judge; -1 before the first. */
    int delayed; /* Steps taken so far, up to the gate's look-ahead. */
    lct_gate gate;
    lct_mean mean;
} lct_features;

bool lct_features_read(lct_feature_settings *settings, lct_reader *model, int bands, int max_features);
void lct_features_alloc(lct_features *state, const lct_feature_settings *settings, lct_arena *arena);
void lct_features_reset(lct_features *state, const lct_feature_settings *settings);

/* Takes a frame. If true, `out` holds the features of an earlier one. */
bool lct_features_push(lct_features *state, const lct_feature_settings *settings, const lct_kernels *kernels,
                       const lct_levels *levels, int16_t *out);

/* At the end of an utterance, gives the frames still held, one a call. Reset before the next push. */
bool lct_features_drain(lct_features *state, const lct_feature_settings *settings, const lct_kernels *kernels,
                        int16_t *out);

#endif
