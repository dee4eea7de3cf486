#include "kernels/kernels.h"

#if defined(LCT_NEON) && !defined(LOCUTOR_NO_ENCODER)
#include "kernels/neon.h"

/* The sums of four outputs. Activations fit a signed byte. */
#ifdef __ARM_FEATURE_DOTPROD
typedef int32x4_t quarter;

LCT_INLINE quarter no_sums(void) { return vdupq_n_s32(0); }

LCT_INLINE quarter add_products(quarter sums, const int8_t *weights, int8x16_t x, int8x16_t next) {
    return vdotq_s32(vdotq_s32(sums, vld1q_s8(weights), x), vld1q_s8(weights + 4 * LCT_LANES), next);
}

LCT_INLINE int32x4_t total(quarter sums) { return sums; }
#else
typedef struct {
    int32x4_t low, high; /* Two parts of each sum. */
} quarter;

LCT_INLINE quarter no_sums(void) { return (quarter){vdupq_n_s32(0), vdupq_n_s32(0)}; }

LCT_INLINE quarter add_products(quarter sums, const int8_t *weights, int8x16_t x, int8x16_t next) {
    int8x16_t w = vld1q_s8(weights), later = vld1q_s8(weights + 4 * LCT_LANES);
    int16x8_t low = vmlal_s8(vmull_s8(vget_low_s8(w), vget_low_s8(x)), vget_low_s8(later), vget_low_s8(next));
    int16x8_t high = vmlal_s8(vmull_s8(vget_high_s8(w), vget_high_s8(x)), vget_high_s8(later), vget_high_s8(next));
    return (quarter){vpadalq_s16(sums.low, low), vpadalq_s16(sums.high, high)};
}

LCT_INLINE int32x4_t total(quarter sums) { return add_neighbours(sums.low, sums.high); }
#endif

/* One site's sums for a block of outputs. */
typedef struct {
    quarter a, b, c, d;
} block;

LCT_INLINE int8x16_t repeat(const uint8_t *four) {
    int32_t word;
    memcpy(&word, four, sizeof word);
    return vreinterpretq_s8_s32(vdupq_n_s32(word));
}

LCT_INLINE void add_eight(block *sums, const int8_t *weights, const uint8_t *eight) {
    int8x16_t x = repeat(eight), next = repeat(eight + 4);
    sums->a = add_products(sums->a, weights, x, next);
    sums->b = add_products(sums->b, weights + 16, x, next);
    sums->c = add_products(sums->c, weights + 32, x, next);
    sums->d = add_products(sums->d, weights + 48, x, next);
}

LCT_INLINE int16x4_t scaled(quarter sums, const lct_filter *filter, int first) {
    int32x4_t biased = vaddq_s32(total(sums), vld1q_s32(filter->bias + first));
    return vqmovn_s32(vshlq_s32(biased, vnegq_s32(vld1q_s32(filter->shift + first))));
}

LCT_INLINE void finish(const block *sums, const lct_filter *filter, const lct_site *site, int first) {
    int16x8_t low = vcombine_s16(scaled(sums->a, filter, first), scaled(sums->b, filter, first + 4));
    int16x8_t high = vcombine_s16(scaled(sums->c, filter, first + 8), scaled(sums->d, filter, first + 12));
    if (site->skip) {
        int8x16_t skip = vreinterpretq_s8_u8(vld1q_u8(site->skip + first));
        low = vqaddq_s16(low, vmovl_s8(vget_low_s8(skip)));
        high = vqaddq_s16(high, vmovl_s8(vget_high_s8(skip)));
    }
    int8x16_t bytes = vmaxq_s8(vcombine_s8(vqmovn_s16(low), vqmovn_s16(high)), vdupq_n_s8(0));
    vst1q_u8(site->out + first, vreinterpretq_u8_s8(bytes));
}

/* 32-bit Arm has half the registers, enough for one site's sums. */
#ifdef __aarch64__
enum { SITES = 2 };
#else
enum { SITES = 1 };
#endif

void lct_neon_convolve(const lct_filter *filter, const lct_site *sites, int count) {
    const int taps = filter->taps, length = filter->length, step = filter->tap_step;
    for (int first = 0; first < filter->channels; first += LCT_LANES) {
        for (const lct_site *site = sites; site < sites + count; site += SITES) {
            const int8_t *weights = filter->weights + first * taps * length;
            block one = {no_sums(), no_sums(), no_sums(), no_sums()}, other = one;
            for (long start = 0; start < taps * step; start += step) {
                for (long at = start; at < start + length; at += 8, weights += 8 * LCT_LANES) {
                    add_eight(&one, weights, site[0].patch + at);
                    if (SITES > 1) add_eight(&other, weights, site[1].patch + at);
                }
            }
            finish(&one, filter, site, first);
            if (SITES > 1) finish(&other, filter, site + 1, first);
        }
    }
}

#endif
