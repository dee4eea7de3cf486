/* The portable kernels. Sums over a model's own numbers are unsigned, so that any model is safe. */
#include "kernels/kernels.h"

#include "base/compiler.h"
#include "base/fixed.h"
#include "kernels/nbest.h"
#include "kernels/row_products.h"

void lct_difference(int16_t *out, const int16_t *pcm, int count) {
    for (int i = 0; i < count; i++) out[i] = lct_saturate((int32_t)pcm[i + 1] - pcm[i]);
}

uint64_t lct_energy(const int16_t *block) {
    uint64_t sum = 0;
    for (int i = 0; i < LCT_BLOCK; i += 2) {
        sum += (uint32_t)(block[i] * block[i]) + (uint32_t)(block[i + 1] * block[i + 1]);
    }
    return sum;
}

void lct_magnitude(lct_bin *bins) {
    for (int i = 0; i < LCT_BINS; i++) {
        int32_t re = lct_max(bins[i].z.re, -bins[i].z.re), im = lct_max(bins[i].z.im, -bins[i].z.im);
        int32_t large = lct_max(re, im), small = lct_min(re, im);
        bins[i].strength = (uint32_t)lct_max(128 * large + 20 * small, 108 * large + 71 * small);
    }
}

LCT_INLINE void sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                          bool square) {
    const lct_bin *bin = bins + edges[0];
    const uint16_t *weight = (const uint16_t *)ramp + edges[0];
    uint32_t below = 0;
    for (int band = 0; band <= count; band++) {
        uint32_t whole = 0, rising = 0;
        for (const lct_bin *stop = bins + edges[band + 1]; bin != stop; bin++, weight++) {
            uint32_t strength = square ? (uint32_t)(bin->z.re * bin->z.re + bin->z.im * bin->z.im) : bin->strength;
            whole += strength;
            rising += (strength >> 16) * *weight + ((strength & 0xffff) * *weight >> 16);
            LCT_OPAQUE(weight);
        }
        if (band) sums[band - 1] = below + (whole >> 1) - rising;
        below = rising;
    }
}

void lct_sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                   bool square) {
    if (square) {
        sum_bands(sums, bins, edges, ramp, count, true);
    } else {
        sum_bands(sums, bins, edges, ramp, count, false);
    }
}

void lct_logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset) {
    for (int i = 0; i < count; i++) out[i] = (int16_t)(lct_log2_inline(sums[i] + 1) * scale + offset);
}

void lct_subtract_noise(int16_t *bands, const int16_t *masker, const int16_t *table, int count) {
    for (int i = 0; i < count; i++) {
        int32_t step = ((bands[i] - masker[i]) >> LCT_NOISE_STEP_BITS) + LCT_NOISE_ORIGIN;
        bands[i] = (int16_t)(bands[i] + table[lct_clamp(step, 0, LCT_NOISE_STEPS - 1)]);
    }
}

/* Four rows at a time, so that each pair of x is loaded once for eight products. */
static void multiply_rows(uint32_t sums[4], const lct_matrix *matrix, int first, const int16_t *x) {
    const int16_t *entry = lct_matrix_row(matrix, first);
    uint32_t a = 0, b = 0, c = 0, d = 0;
    for (int pair = 0; pair < matrix->pairs; pair++) {
        const int16_t *e = entry + 2 * LCT_LANES * pair;
        int32_t left = x[2 * pair], right = x[2 * pair + 1];
        a += (uint32_t)(e[0] * left) + (uint32_t)(e[1] * right);
        b += (uint32_t)(e[2] * left) + (uint32_t)(e[3] * right);
        c += (uint32_t)(e[4] * left) + (uint32_t)(e[5] * right);
        d += (uint32_t)(e[6] * left) + (uint32_t)(e[7] * right);
    }
    sums[0] = a, sums[1] = b, sums[2] = c, sums[3] = d;
}

void lct_project(int16_t *out, const lct_matrix *matrix, const int16_t *x) {
    for (int row = 0; row < matrix->rows; row += 4) {
        uint32_t sums[4];
        multiply_rows(sums, matrix, row, x);
        for (int i = 0; i < 4; i++) {
            out[row + i] = lct_saturate((int32_t)(sums[i] + (1u << (LCT_MATRIX_BITS - 1))) >> LCT_MATRIX_BITS);
        }
    }
}

/* A delta is a regression over two frames each side; a double delta is that filter applied twice. */
void lct_gather(int16_t *out, const int16_t *const *rows, int statics, const uint8_t *source, const uint8_t *order,
                int count) {
    const int16_t *const *at = rows + LCT_CONTEXT;
    (void)statics;
    /* Features of one order come in runs, and a loop for each keeps its rows in registers. */
    for (const uint8_t *end = order + count; order != end;) {
        for (const int16_t *now = at[0]; order != end && *order == 0; order++) *out++ = now[*source++];
        for (const int16_t *a = at[-2], *b = at[-1], *c = at[1], *d = at[2]; order != end && *order == 1; order++) {
            int s = *source++;
            *out++ = lct_saturate((c[s] - b[s] + 2 * (d[s] - a[s])) >> 2);
        }
        for (; order != end && *order > 1; order++) {
            int s = *source++;
            int32_t fours = at[4][s] + at[-4][s] + at[3][s] + at[-3][s] - at[1][s] - at[-1][s];
            *out++ = lct_saturate((4 * fours + at[2][s] + at[-2][s] - 10 * at[0][s]) >> 4);
        }
    }
}

void lct_centre(int16_t *features, const int32_t *sums, const int16_t *shares, int count, int32_t plain_q30,
                int32_t primed_q30) {
    for (int i = 0; i < count; i++) {
        int32_t share = shares[i];
        if (share == 0) continue;
        int32_t average = (int32_t)((int64_t)sums[i] * (share == LCT_WHOLE_SHARE ? plain_q30 : primed_q30) >> 30);
        features[i] = lct_saturate(features[i] - (average * share >> 8));
    }
}

void lct_weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    for (int i = 0; i < count; i++) {
        int32_t scaled = lct_round_shift(lct_saturate(features[i] - offset[i]) * gain[i], LCT_GAIN_BITS);
        features[i] = (int16_t)lct_clamp(scaled, -LCT_FEATURE_LIMIT, LCT_FEATURE_LIMIT);
    }
    if (count & 1) features[count] = 0;
}

void lct_search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x) {
    lct_nbest best = LCT_NBEST_EMPTY;
    for (int row = 0; row < planes->rows; row += 4) {
        uint32_t sums[4];
        multiply_rows(sums, planes, row, x);
        for (int i = 0; i < 4; i++) lct_nbest_insert(&best, sums[i] + (uint32_t)bias[row + i], row + i);
    }
    lct_nbest_store(keys, count, best);
}

int32_t lct_dot(const int8_t *a, const int16_t *b, int count) {
    int32_t sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

int32_t lct_apply_filter(const int16_t *samples, const int16_t *filter, int taps) {
    int32_t sum = 0;
    for (int i = 0; i < taps; i++) sum += samples[i] * filter[i];
    return sum;
}

bool lct_add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width) {
    bool full = false;
    for (int i = 0; i < width; i += 2, plane += 2 * LCT_LANES) {
        int32_t left = sums[i] + share * (x[i] + (plane[0] >> 1)),
                right = sums[i + 1] + share * (x[i + 1] + (plane[1] >> 1));
        sums[i] = (int16_t)left, sums[i + 1] = (int16_t)right;
        full |= ((uint32_t)(left + LCT_SUM_LIMIT) > 2 * LCT_SUM_LIMIT) |
                ((uint32_t)(right + LCT_SUM_LIMIT) > 2 * LCT_SUM_LIMIT);
    }
    return full;
}

int64_t lct_dot_rows(const lct_rows *rows, const int8_t *slopes) { return lct_sum_rows(rows, slopes, lct_dot); }

static inline lct_two_products dot_two_rows(const int8_t *nibbles, const int16_t *values, int width) {
    lct_two_products two = {0, 0};
    for (int i = 0; i < width; i++) {
        two.low += lct_low_nibble(nibbles[i]) * values[i];
        two.high += (nibbles[i] >> 4) * values[width + i];
    }
    return two;
}

int64_t lct_dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales) {
    return lct_sum_nibble_rows(rows, nibbles, scales, dot_two_rows);
}

const lct_kernels lct_portable_kernels = {.name = "portable",
                                          .difference = lct_difference,
                                          .energy = lct_energy,
                                          .transform = lct_transform,
                                          .magnitude = lct_magnitude,
                                          .sum_bands = lct_sum_bands,
                                          .logarithm = lct_logarithm,
                                          .subtract_noise = lct_subtract_noise,
                                          .project = lct_project,
                                          .gather = lct_gather,
                                          .centre = lct_centre,
                                          .weigh = lct_weigh,
                                          .search = lct_search,
                                          .dot = lct_dot,
                                          .apply_filter = lct_apply_filter,
                                          .add_residual = lct_add_residual,
                                          .dot_rows = lct_dot_rows,
                                          .dot_nibbles = lct_dot_nibbles,
                                          LCT_WITH_CONVOLVE(lct_convolve)};
