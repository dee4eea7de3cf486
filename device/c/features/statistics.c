#include "features/statistics.h"

#include <string.h>

#include "base/fixed.h"

bool lct_table_settings_read(lct_table_settings *settings, lct_reader *model, const lct_codebook *codebook) {
    lct_reader section = lct_read_section(model, LCT_TAG('T', 'A', 'B', 'L'));
    settings->codewords = codebook->planes.rows;
    settings->neighbours = lct_read_number(&section, 1, LCT_NEIGHBOURS);
    settings->sharpness = lct_read_number(&section, 0, INT16_MAX);
    settings->smoothing = lct_read_number(&section, 1, 1024);
    settings->background = lct_read_vector(&section, settings->codewords, sizeof(int16_t));
    return section.ok && settings->neighbours != 2 &&
           lct_all_within(settings->background, settings->codewords, -8192, 0);
}

void lct_statistics_alloc(lct_statistics *statistics, const lct_table_settings *settings, lct_arena *arena) {
    statistics->counts = lct_alloc(arena, settings->codewords, sizeof(int32_t));
    statistics->sums = lct_alloc(arena, settings->codewords * settings->width, sizeof(int16_t));
}

void lct_statistics_reset(lct_statistics *statistics, const lct_table_settings *settings) {
    memset(statistics->counts, 0, (size_t)settings->codewords * sizeof(int32_t));
    memset(statistics->sums, 0, (size_t)(settings->codewords * settings->width) * sizeof(int16_t));
    statistics->frames = 0;
}

/* A softmax of the costs, in eighths. The nearest codeword takes what rounding leaves. */
static void soft_assign(int32_t *shares, const uint32_t *keys, const lct_table_settings *settings) {
    int32_t whole = 4096;
    shares[0] = LCT_SHARES;
    for (int i = 1; i < settings->neighbours; i++) {
        int32_t gap = lct_min(lct_key_cost(keys[i]) - lct_key_cost(keys[0]), UINT16_MAX);
        shares[i] = lct_exp2(12 * LCT_OCTAVE - (gap * settings->sharpness >> 8));
        whole += shares[i];
    }
    for (int i = 1; i < settings->neighbours; i++) {
        shares[i] = lct_divide(LCT_SHARES * shares[i] + (whole >> 1), whole);
        shares[0] -= shares[i];
    }
}

void lct_statistics_add(lct_statistics *statistics, const lct_table_settings *settings, const lct_codebook *codebook,
                        const lct_kernels *kernels, int16_t *features) {
    if (statistics->frames == LCT_COUNT_LIMIT) {
        for (int k = 0; k < settings->codewords; k++) statistics->counts[k] >>= 1;
        statistics->frames >>= 1;
    }
    uint32_t keys[LCT_NEIGHBOURS];
    int32_t shares[LCT_NEIGHBOURS];
    kernels->weigh(features, codebook->offset, codebook->gain, codebook->features);
    kernels->search(keys, settings->neighbours, &codebook->planes, codebook->bias, features);
    soft_assign(shares, keys, settings);
    for (int i = 0; i < settings->neighbours; i++) {
        int k = lct_key_index(keys[i]), width = settings->width;
        int16_t *sums = statistics->sums + k * width;
        statistics->counts[k] += shares[i];
        if (width && shares[i] &&
            kernels->add_residual(sums, features, lct_matrix_row(&codebook->planes, k), shares[i], width)) {
            for (int j = 0; j < width; j++) sums[j] >>= 1;
        }
    }
    statistics->frames++;
}

void lct_statistics_merge(lct_statistics *statistics, const lct_table_settings *settings, const lct_statistics *other) {
    for (int k = 0, width = settings->width; k < settings->codewords; k++) {
        int16_t *sums = statistics->sums + k * width;
        const int16_t *more = other->sums + k * width;
        int full = 0;
        for (int i = 0; i < width; i++) full |= (uint32_t)(sums[i] + more[i] + LCT_SUM_LIMIT) > 2 * LCT_SUM_LIMIT;
        for (int i = 0; i < width; i++) sums[i] = (int16_t)((sums[i] + more[i]) >> full);
        statistics->counts[k] += other->counts[k];
    }
    statistics->frames += other->frames;
}
