/* All that is remembered of speech: how much of it fell to each codeword, and on which side. */
#ifndef LCT_STATISTICS_H
#define LCT_STATISTICS_H

#include "base/arena.h"
#include "features/codebook.h"

typedef struct {
    const int16_t *background;
    int codewords, neighbours, sharpness, smoothing;
    int width; /* Of a codeword's sums: the features, made even. Zero for a model without slopes. */
} lct_table_settings;

typedef struct {
    int32_t *counts; /* In eighths of a frame. */
    int16_t *sums;   /* Of shares times residuals. Scoring needs only their direction. */
    int32_t frames;
} lct_statistics;

bool lct_table_settings_read(lct_table_settings *settings, lct_reader *model, const lct_codebook *codebook);
void lct_statistics_alloc(lct_statistics *statistics, const lct_table_settings *settings, lct_arena *arena);
void lct_statistics_reset(lct_statistics *statistics, const lct_table_settings *settings);

/* Adds other speech. The two together are shorter than LCT_COUNT_LIMIT. */
void lct_statistics_merge(lct_statistics *statistics, const lct_table_settings *settings, const lct_statistics *other);

/* Uses up a frame's features. */
void lct_statistics_add(lct_statistics *statistics, const lct_table_settings *settings, const lct_codebook *codebook,
                        const lct_kernels *kernels, int16_t *features);

#endif
