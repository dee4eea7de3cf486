/* The portable spectrum: 512 real samples as a 256-point radix-4 FFT, decimated in time.
 * Each stage halves its input and so keeps the frame's energy, which rules out overflow. */
#include "base/fixed.h"
#include "kernels/kernels.h"

typedef struct {
    int32_t re, im;
} point;

static inline point load(const lct_bin *bin) { return (point){bin->z.re, bin->z.im}; }

static inline void store(lct_bin *bin, int32_t re, int32_t im) {
    bin->z.re = (int16_t)re;
    bin->z.im = (int16_t)im;
}

/* Half of p, turned clockwise by the angle whose cosine and sine are given. */
static inline point rotate(point p, const int16_t *twiddle) {
    return (point){lct_round_shift(p.re * twiddle[0] + p.im * twiddle[1], 16),
                   lct_round_shift(p.im * twiddle[0] - p.re * twiddle[1], 16)};
}

static inline void butterfly(lct_bin *out, int stride, point a, point b, point c, point d) {
    point sum = {a.re + c.re, a.im + c.im}, gap = {a.re - c.re, a.im - c.im};
    point odd_sum = {b.re + d.re, b.im + d.im}, odd_gap = {b.re - d.re, b.im - d.im};
    store(out, sum.re + odd_sum.re, sum.im + odd_sum.im);
    store(out + stride, gap.re + odd_gap.im, gap.im - odd_gap.re);
    store(out + 2 * stride, sum.re - odd_sum.re, sum.im - odd_sum.im);
    store(out + 3 * stride, gap.re - odd_gap.im, gap.im + odd_gap.re);
}

static inline point windowed(const int16_t *frame, int pair, int shift) {
    const int16_t *x = frame + 2 * pair, *w = lct_tables.q15.window + 2 * pair;
    return (point){lct_round_shift(x[0] * w[0], shift), lct_round_shift(x[1] * w[1], shift)};
}

static void first_stage(lct_bin *bins, const int16_t *frame, int shift) {
    for (int n = 0; n < 64; n++) {
        int reversed = (n & 3) << 4 | (n & 12) | n >> 4;
        point last = n + 192 < LCT_FRAME / 2 ? windowed(frame, n + 192, shift) : (point){0, 0};
        butterfly(bins + 4 * reversed, 1, windowed(frame, n, shift), windowed(frame, n + 64, shift),
                  windowed(frame, n + 128, shift), last);
    }
}

static void join(lct_bin *bins, int length, const int16_t *twiddles) {
    for (int k = 0; k < length; k++, twiddles += 2) {
        for (int start = k; start < LCT_BINS; start += 4 * length) {
            lct_bin *bin = bins + start;
            butterfly(bin, length, (point){bin->z.re >> 1, bin->z.im >> 1}, rotate(load(bin + length), twiddles),
                      rotate(load(bin + 2 * length), twiddles + 2 * length),
                      rotate(load(bin + 3 * length), twiddles + 4 * length));
        }
    }
}

static void split(lct_bin *bins) {
    for (int k = 1; k <= LCT_BINS / 2; k++) {
        point a = load(bins + k), b = load(bins + LCT_BINS - k);
        point even = {(a.re + b.re) >> 1, (a.im - b.im) >> 1};
        point odd = rotate((point){a.re - b.re, a.im + b.im}, lct_tables.q15.twiddles_split + 2 * (k - 1));
        store(bins + LCT_BINS - k, even.re - odd.im, even.im + odd.re);
        store(bins + k, even.re + odd.im, even.im - odd.re);
    }
    store(bins, 0, 0);
}

void lct_transform(lct_bin *bins, const int16_t *frame, int shift) {
    first_stage(bins, frame, shift);
    join(bins, 4, lct_tables.q15.twiddles_4);
    join(bins, 16, lct_tables.q15.twiddles_16);
    join(bins, 64, lct_tables.q15.twiddles_64);
    split(bins);
}
