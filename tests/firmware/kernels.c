/* Holds each of this processor's sets of kernels to the portable ones, on random input of every size and loudness. */
#include <stdio.h>
#include <string.h>

#include "board.h"
#include "features/spectrum.h"

enum { ROUNDS = 500, ROWS = 64, PAIRS = 11 };

static const lct_kernels *sets[2];
static uint32_t seed = 1;
static int failures;

static uint32_t below(uint32_t limit) {
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

/* A quarter of the calls give only the two extremes. */
static void fill(int16_t *values, int count, int shift) {
    bool extreme = below(4) == 0;
    for (int i = 0; i < count; i++) {
        values[i] = (int16_t)(((int32_t)(extreme ? 65535 * below(2) : below(65536)) - 32768) >> shift);
    }
}

static union {
    int16_t shorts[2 * LCT_BINS];
    uint32_t words[LCT_BINS];
    uint64_t total;
    lct_bin bins[LCT_BINS];
} out, before, expected;

/* Shared, to fit a Cortex-M0's RAM. */
static int32_t blocks[ROWS * PAIRS], bytes[ROWS * PAIRS], bias[ROWS];

/* Runs a statement with each set as `k`, from the same `out`, and compares the first `size` bytes after it. */
#define COMPARE(size, statement)                                                      \
    do {                                                                              \
        const lct_kernels *k = sets[0];                                               \
        before = out;                                                                 \
        statement;                                                                    \
        expected = out;                                                               \
        out = before;                                                                 \
        k = sets[1];                                                                  \
        statement;                                                                    \
        if (memcmp(&out, &expected, (size_t)(size)) && !failures++) puts(#statement); \
    } while (0)

static void check_spectrum(void) {
    int16_t *pcm = (int16_t *)blocks, *ramp = (int16_t *)bytes;
    static uint16_t edges[LCT_MAX_BANDS + 2];
    static lct_framer framer;
    lct_bin *bins = (lct_bin *)blocks + LCT_BINS;
    int length = (int)below(LCT_FRAME), odd = (int)below(2), bands = 1 + (int)below(LCT_MAX_BANDS);
    fill(pcm, LCT_FRAME + 2, (int)below(15));
    COMPARE(sizeof out, k->difference(out.shorts + length % 2, pcm + odd, length));
    COMPARE(8, out.total = k->energy(pcm + odd));

    if (below(4) == 0) { /* A click holds all of a frame's energy, and so is raised the most. */
        memset(pcm + 1, 0, LCT_FRAME * sizeof *pcm);
        pcm[0] = 0, pcm[LCT_FRAME / 2] = (int16_t)(1 + below(1u << below(16)) % INT16_MAX);
    }
    lct_framer_reset(&framer);
    lct_next_frame(&framer, sets[0], &(lct_pcm){pcm, LCT_FRAME});
    COMPARE(sizeof out, lct_spectrum(out.bins, &framer, k));
    bool square = below(2);
    if (!square) COMPARE(sizeof out, k->magnitude(out.bins));

    memcpy(bins, out.bins, sizeof out);
    for (int i = 0; i < LCT_BINS; i++) ramp[i] = (int16_t)below(32768);
    for (int i = 0, edge = 0; i < bands + 2; i++) edges[i] = (uint16_t)(edge += (int)below(1 + 256u / (bands + 2u)));
    COMPARE(4 * bands, k->sum_bands(out.words, bins, edges, ramp, bands, square));
}

static void check_levels(void) {
    int16_t *masker = (int16_t *)blocks, *table = (int16_t *)bytes;
    int count = 1 + (int)below(LCT_MAX_BANDS), scale = 1 + (int)below(2), offset = -512 * (int)below(14);
    for (int i = 0; i < count; i++)
        blocks[i] = (int32_t)(((below(1 << 24) << 7 | below(128)) | (below(2) ? 0x7fffff00 : 0)) >> below(32));
    COMPARE(sizeof out, k->logarithm(out.shorts, (uint32_t *)blocks, count, scale, offset));
    int shift = 1 + (int)below(7);
    fill(out.shorts, count, shift);
    fill(masker, count, below(2) ? shift : 0);
    fill(table, LCT_NOISE_STEPS, 3);
    COMPARE(sizeof out, k->subtract_noise(out.shorts, masker, table, count));
}

static void check_features(void) {
    static uint8_t source[LCT_MAX_CANDIDATES], order[LCT_MAX_CANDIDATES];
    const int16_t *rows[2 * LCT_CONTEXT + 1];
    int statics = 1 + (int)below(below(2) ? 33 : LCT_MAX_STATICS), count = 1 + (int)below(LCT_MAX_CANDIDATES);
    fill((int16_t *)blocks, (2 * LCT_CONTEXT + 1) * statics, (int)below(8));
    for (int i = 0, oldest = (int)below(9); i < 9; i++) rows[i] = (int16_t *)blocks + (oldest + i) % 9 * statics;
    for (int i = 0; i < count; i++) { /* Mostly in runs, as models have them. */
        bool follows = i && below(4) && source[i - 1] + 1 < statics;
        source[i] = (uint8_t)(follows ? source[i - 1] + 1u : below((uint32_t)statics));
        order[i] = (uint8_t)(follows ? order[i - 1] : below(3));
    }
    COMPARE(sizeof out, k->gather(out.shorts, rows, statics, source, order, count));

    int16_t *shares = (int16_t *)bytes;
    int32_t frames = 1 + (int32_t)below(1u << below(16)), prior = (int32_t)below(257);
    for (int i = 0; i < count; i++) {
        blocks[i] = ((int32_t)below(65535) - 32767) * frames;
        shares[i] = (int16_t)(below(2) ? below(LCT_WHOLE_SHARE) : below(2) * LCT_WHOLE_SHARE);
    }
    COMPARE(sizeof out, k->centre(out.shorts, blocks, shares, count, (1 << 30) / frames, (1 << 30) / (frames + prior)));
}

static void check_products(void) {
    static int16_t x[2 * PAIRS + 1];
    int odd = (int)below(2), count = below(2) ? 3 : 1;
    lct_matrix matrix = {(int16_t *)blocks, 1 + (int)below(ROWS), 1 + (int)below(PAIRS)};
    fill((int16_t *)blocks, 2 * ROWS * PAIRS, (int)below(16));
    fill((int16_t *)bias, 2 * ROWS, below(2) ? 0 : 15);
    fill(x, 2 * PAIRS + 1, (int)below(16));
    COMPARE(2 * matrix.rows, k->project(out.shorts, &matrix, x + odd));
    matrix.rows = LCT_LANES * (1 + (int)below(ROWS / LCT_LANES));
    COMPARE(sizeof out, k->search(out.words, count, &matrix, bias, x + odd));
    fill(out.shorts, LCT_MAX_FEATURES + 2, (int)below(12));
    int features = 1 + (int)below(LCT_MAX_FEATURES);
    COMPARE(sizeof out, k->weigh(out.shorts + odd, (int16_t *)bias, (int16_t *)blocks, features));
    int length = 8 * (int)below(ROWS / 4);
    COMPARE(4, out.words[0] = (uint32_t)k->dot((int8_t *)blocks, (int16_t *)bias, length));
    fill((int16_t *)bytes, 400, 0);
    fill((int16_t *)blocks, 400, 9);
    int taps = 16 * (1 + (int)below(24));
    COMPARE(4, out.words[0] = (uint32_t)k->apply_filter((int16_t *)bytes + odd, (int16_t *)blocks + taps % 3, taps));
}

static void check_slopes(void) {
    int32_t *values = blocks, *gains = bias;
    static int16_t x[2 * PAIRS + 1];
    int width = 2 + 2 * (int)below(PAIRS), odd = (int)below(2), share = 1 + (int)below(LCT_SHARES);
    lct_rows rows = {(int16_t *)values, gains, 2 + 2 * (int)below(ROWS / 2), width};
    fill((int16_t *)values, 2 * ROWS * PAIRS, (int)below(16));
    fill((int16_t *)bytes, 2 * ROWS * PAIRS, 0);
    for (int i = 0; i < ROWS; i++) gains[i] = (int32_t)below(1 << 12);
    COMPARE(8, out.total = (uint64_t)k->dot_rows(&rows, (int8_t *)bytes));
    COMPARE(8, out.total = (uint64_t)k->dot_nibbles(&rows, (int8_t *)bytes, (uint8_t *)values));

    /* One sum stands at the limit, so that it is passed about half of the time. */
    fill((int16_t *)bytes, 2 * ROWS * PAIRS, below(2) ? 7 : 15);
    fill(x, 2 * PAIRS + 1, below(2) ? 9 : 15);
    fill(out.shorts, width, 1);
    out.shorts[below((uint32_t)width)] = below(2) ? LCT_SUM_LIMIT : -LCT_SUM_LIMIT;
    COMPARE(sizeof out, out.words[PAIRS] = k->add_residual(out.shorts, x + odd, (int16_t *)bytes, share, width));
}

static void check_convolution(void) {
    enum { SITES = 2 * LCT_SITE_GROUP, CHANNELS = 2 * LCT_LANES, TAPS = 3, LENGTH = 24 };
    static int16_t input[64];
    int16_t *weights = (int16_t *)blocks;
    int32_t *shift = bytes;
    lct_filter filter = {(int8_t *)weights,
                         bias,
                         shift,
                         LCT_LANES * (1 + (int)below(2)),
                         1 + (int)below(TAPS),
                         8 * (1 + (int)below(LENGTH / 8)),
                         LENGTH + (int)below(9)};
    lct_site sites[SITES];
    uint8_t *activations = (uint8_t *)input;
    fill(weights, CHANNELS * TAPS * LENGTH / 2, 0);
    fill(input, sizeof input / 2, 0);
    for (size_t i = 0; i < sizeof input; i++) activations[i] &= LCT_ACTIVATION_LIMIT;
    for (int i = 0; i < CHANNELS; i++) bias[i] = (int32_t)below(1 << 16) - (1 << 15), shift[i] = (int32_t)below(14);
    for (int i = 0; i < SITES; i++) {
        sites[i] = (lct_site){activations + below(32), below(2) ? activations + below(32) : NULL,
                              (uint8_t *)&out + i * CHANNELS};
    }
    int count = LCT_SITE_GROUP * (int)below(3);
    COMPARE(sizeof out, k->convolve(&filter, sites, count));
}

int run(const void *region, size_t region_size) {
    (void)region, (void)region_size;
    sets[0] = &lct_portable_kernels;
    for (int rank = 0; (sets[1] = lct_kernel_set(rank)) != NULL && sets[1] != sets[0]; rank++) {
        for (int round = 0; round < ROUNDS; round++) {
            check_spectrum();
            check_levels();
            check_features();
            check_products();
            check_slopes();
            check_convolution();
        }
        printf("%s: %d failures\n", sets[1]->name, failures);
    }
    return failures != 0;
}
