/* The hot leaf loops. Every set of kernels gives the same bits as the portable one. */
#ifndef LCT_KERNELS_H
#define LCT_KERNELS_H

#include <stdbool.h>

#include "base/constants.h"
#include "kernels/convolve.h"

#if defined(__GNUC__) && !defined(LOCUTOR_PORTABLE)
#if defined(__x86_64__)
#define LCT_X86
#elif defined(__ARM_NEON)
#define LCT_NEON
#elif defined(__ARM_FEATURE_SIMD32) && defined(__ARM_FEATURE_UNALIGNED) && (__GNUC__ >= 10 || defined(__clang__))
#define LCT_DSP
#elif defined(__thumb__) && !defined(__thumb2__)
#define LCT_THUMB
#elif defined(__wasm_simd128__)
#define LCT_WASM
#endif

/* Raspberry Pi OS and Debian compile for 32-bit processors without NEON, though most have it. GCC can build those
 * kernels all the same, and Linux says whether they will run. */
#if defined(LCT_DSP) && defined(__linux__) && defined(__ARM_FP) && __ARM_ARCH_PROFILE != 'M' && !defined(__clang__)
#define LCT_NEON
#define LCT_NEON_AT_RUN_TIME
#endif
#endif

/* MSVC takes any intrinsic without a flag. clang-cl offers only those of its /arch. */
#if defined(LCT_X86) || (defined(_M_X64) && !defined(_M_ARM64EC) && !defined(LOCUTOR_PORTABLE) && \
                         (!defined(__clang__) || defined(__AVX2__)))
#define LCT_AVX2
#endif

/* Amplitudes take the place of the spectrum. */
typedef union {
    struct {
        int16_t re, im;
    } z;
    uint32_t strength;
} lct_bin;

/* Blocks of 16 rows. A block holds its rows' first two columns, then the next two, and so on. */
typedef struct {
    const int16_t *blocks;
    int rows, pairs;
} lct_matrix;

/* A row's first two columns. Each next two are a block's width further on. */
static inline const int16_t *lct_matrix_row(const lct_matrix *matrix, int row) {
    return matrix->blocks + 2 * ((row & -LCT_LANES) * matrix->pairs + (row & (LCT_LANES - 1)));
}

/* An even count of rows of an even width. A row times its gain is at most 2^29 long, and a gain at most 2^23. */
typedef struct {
    const int16_t *values;
    const int32_t *gains;
    int count, width;
} lct_rows;

typedef struct lct_kernels {
    const char *name;
    /* out[i] = pcm[i + 1] - pcm[i], saturated. */
    void (*difference)(int16_t *out, const int16_t *pcm, int count);
    /* The sum of the squares of LCT_BLOCK samples. */
    uint64_t (*energy)(const int16_t *block);
    /* The spectrum of frame * window >> shift, over 8. Bin 0 is zero; those above 128 are conjugated. */
    void (*transform)(lct_bin *bins, const int16_t *frame, int shift);
    /* Amplitude in Q7, within 1.3%. */
    void (*magnitude)(lct_bin *bins);
    /* Half of each triangular band's weighted sum: of the bins' powers with `square`, or else of their amplitudes. */
    void (*sum_bands)(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                      bool square);
    /* out[i] = lct_log2(sums[i] + 1) * scale + offset. */
    void (*logarithm)(int16_t *out, const uint32_t *sums, int count, int scale, int offset);
    /* Adds to each level the table's entry for its height above the masker. */
    void (*subtract_noise)(int16_t *bands, const int16_t *masker, const int16_t *table, int count);
    /* matrix * x, rounded from Q15 and saturated. `out` has room for whole blocks. */
    void (*project)(int16_t *out, const lct_matrix *matrix, const int16_t *x);
    /* From nine successive rows of statics, the middle one's chosen statics, deltas and double deltas. */
    void (*gather)(int16_t *out, const int16_t *const *rows, int statics, const uint8_t *source, const uint8_t *order,
                   int count);
    /* Subtracts a share of sum * reciprocal, with the plain reciprocal where the share is whole. */
    void (*centre)(int16_t *features, const int32_t *sums, const int16_t *shares, int count, int32_t plain_q30,
                   int32_t primed_q30);
    /* (feature - offset) * gain, in 8 bits. Writes a zero after an odd count. */
    void (*weigh)(int16_t *features, const int16_t *offset, const int16_t *gain, int count);
    /* The `count` (1 or 3) smallest of (bias + planes * x) << 10 | row, in order. */
    void (*search)(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x);
    /* `count` is a multiple of 8, and the sum must fit. */
    int32_t (*dot)(const int8_t *a, const int16_t *b, int count);
    /* One output of the resampler. `taps` is a positive multiple of 16, and the sum must fit. */
    int32_t (*apply_filter)(const int16_t *samples, const int16_t *filter, int taps);
    /* sums += share * (x + plane / 2), for an lct_matrix_row. Says whether any is now beyond LCT_SUM_LIMIT. */
    bool (*add_residual)(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width);
    /* The sum over rows of gain * (row . slopes' row). */
    int64_t (*dot_rows)(const lct_rows *rows, const int8_t *slopes);
    /* The same with a scale for each row, and two rows in the low and high halves of one row of bytes. */
    int64_t (*dot_nibbles)(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales);
#ifndef LOCUTOR_NO_ENCODER
    /* Each site's ((weights . patch + bias) >> shift) + skip, from 0 to 127. `count` is of whole groups. */
    void (*convolve)(const lct_filter *filter, const lct_site *sites, int count);
#endif
} lct_kernels;

/* The sets that this processor can run, fastest first; NULL after the last. */
const lct_kernels *lct_kernel_set(int rank);

void lct_difference(int16_t *out, const int16_t *pcm, int count);
uint64_t lct_energy(const int16_t *block);
void lct_transform(lct_bin *bins, const int16_t *frame, int shift);
void lct_magnitude(lct_bin *bins);
void lct_sum_bands(uint32_t *sums, const lct_bin *bins, const uint16_t *edges, const int16_t *ramp, int count,
                   bool square);
void lct_logarithm(int16_t *out, const uint32_t *sums, int count, int scale, int offset);
void lct_subtract_noise(int16_t *bands, const int16_t *masker, const int16_t *table, int count);
void lct_project(int16_t *out, const lct_matrix *matrix, const int16_t *x);
void lct_gather(int16_t *out, const int16_t *const *rows, int statics, const uint8_t *source, const uint8_t *order,
                int count);
void lct_centre(int16_t *features, const int32_t *sums, const int16_t *shares, int count, int32_t plain_q30,
                int32_t primed_q30);
void lct_weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count);
void lct_search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x);
int32_t lct_dot(const int8_t *a, const int16_t *b, int count);
int32_t lct_apply_filter(const int16_t *samples, const int16_t *filter, int taps);
bool lct_add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width);
int64_t lct_dot_rows(const lct_rows *rows, const int8_t *slopes);
int64_t lct_dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales);
void lct_avx2_transform(lct_bin *bins, const int16_t *frame, int shift);
void lct_avx512_search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias, const int16_t *x);

extern const lct_kernels lct_portable_kernels, lct_avx2_kernels, lct_avx512_kernels, lct_neon_kernels, lct_dsp_kernels,
    lct_thumb_kernels, lct_wasm_kernels;

#endif
