/* Holds this target's kernels to the portable ones, on random input of every size and loudness. */
#include <stdio.h>
#include <string.h>

#include "board.h"
#include "spectrum.h"

enum { ROUNDS = 300, ROWS = 48, PAIRS = 11 };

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
} out, expected;

/* Runs a statement with each set as `k`, from the same `out`, and compares the first `size` bytes after it.
 */
#define COMPARE(size, statement)                                                      \
    do {                                                                              \
        static uint32_t before[LCT_BINS];                                             \
        const lct_kernels *k = sets[0];                                               \
        memcpy(before, &out, sizeof out);                                             \
        statement;                                                                    \
        expected = out;                                                               \
        memcpy(&out, before, sizeof out);                                             \
        k = sets[1];                                                                  \
        statement;                                                                    \
        if (memcmp(&out, &expected, (size_t)(size)) && !failures++) puts(#statement); \
    } while (0)

static void check_spectrum(void) {
    static int16_t pcm[LCT_FRAME + 2], ramp[LCT_BINS];
    static uint16_t edges[LCT_MAX_BANDS + 2];
    static lct_framer framer;
    static lct_bin bins[LCT_BINS];
    int length = (int)below(LCT_FRAME), odd = (int)below(2), bands = 1 + (int)below(LCT_MAX_BANDS);
    fill(pcm, LCT_FRAME + 2, (int)below(15));
    COMPARE(sizeof out, k->difference(out.shorts + length % 2, pcm + odd, length));
    COMPARE(8, out.total = k->energy(pcm + odd));

    lct_framer_reset(&framer);
    lct_next_frame(&framer, sets[0], &(lct_pcm){pcm, LCT_FRAME});
    COMPARE(sizeof out, lct_spectrum(out.bins, &framer, k));
    COMPARE(sizeof out, (odd ? k->power : k->magnitude)(out.bins));

    memcpy(bins, out.bins, sizeof bins);
    for (int i = 0; i < LCT_BINS; i++) ramp[i] = (int16_t)below(32768);
    for (int i = 0, edge = 0; i < bands + 2; i++) edges[i] = (uint16_t)(edge += (int)below(1 + 256u / (bands + 2u)));
    COMPARE(4 * bands, k->sum_bands(out.words, bins, edges, ramp, bands));
}

static void check_products(void) {
    static int32_t blocks[ROWS * PAIRS], bias[ROWS];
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
}

static void check_slopes(void) {
    static int32_t values[ROWS * PAIRS], bytes[ROWS * PAIRS], gains[ROWS];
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
    static int16_t weights[CHANNELS * TAPS * LENGTH / 2], input[64];
    static int32_t bias[CHANNELS], shift[CHANNELS];
    lct_filter filter = {(int8_t *)weights,
                         bias,
                         shift,
                         LCT_LANES * (1 + (int)below(2)),
                         1 + (int)below(TAPS),
                         8 * (1 + (int)below(LENGTH / 8)),
                         LENGTH + (int)below(9)};
    lct_site sites[SITES];
    uint8_t *bytes = (uint8_t *)input;
    fill(weights, sizeof weights / 2, 0);
    fill(input, sizeof input / 2, 0);
    for (size_t i = 0; i < sizeof input; i++) bytes[i] &= LCT_ACTIVATION_LIMIT;
    for (int i = 0; i < CHANNELS; i++) bias[i] = (int32_t)below(1 << 16) - (1 << 15), shift[i] = (int32_t)below(14);
    for (int i = 0; i < SITES; i++) {
        sites[i] = (lct_site){bytes + below(32), below(2) ? bytes + below(32) : NULL, (uint8_t *)&out + i * CHANNELS};
    }
    int count = LCT_SITE_GROUP * (int)below(3);
    COMPARE(sizeof out, k->convolve(&filter, sites, count));
}

int run(const void *region, size_t region_size) {
    (void)region, (void)region_size;
    sets[0] = &lct_portable_kernels;
    sets[1] = lct_kernel_set(0);
    for (int round = 0; round < ROUNDS; round++) {
        check_spectrum();
        check_products();
        check_slopes();
        check_convolution();
    }
    printf("%s: %d failures\n", sets[1]->name, failures);
    return failures != 0;
}
