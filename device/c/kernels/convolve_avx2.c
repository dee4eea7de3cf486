#include "kernels/kernels.h"

#if defined(LCT_AVX2) && !defined(LOCUTOR_NO_ENCODER)
#include "kernels/avx2.h"

/* One site's sums for a block of outputs. */
typedef struct {
    vec low, high;
} block;

KERNEL block load_block(const void *from) { return (block){load(from), load((const vec *)from + 1)}; }

KERNEL block add_products(block sums, block weights, const uint8_t *four) {
    vec x = repeat(four), ones = _mm256_set1_epi16(1);
    sums.low = _mm256_add_epi32(sums.low, _mm256_madd_epi16(_mm256_maddubs_epi16(x, weights.low), ones));
    sums.high = _mm256_add_epi32(sums.high, _mm256_madd_epi16(_mm256_maddubs_epi16(x, weights.high), ones));
    IN_ORDER(sums.low, sums.high);
    return sums;
}

KERNEL void finish(block sums, const lct_filter *filter, const lct_site *site, int first) {
    block shift = load_block(filter->shift + first);
    vec values = _mm256_packs_epi32(_mm256_srav_epi32(sums.low, shift.low), _mm256_srav_epi32(sums.high, shift.high));
    values = _mm256_permute4x64_epi64(values, 0xd8);
    if (site->skip) {
        values = _mm256_adds_epi16(values, _mm256_cvtepu8_epi16(load_half(site->skip + first)));
    }
    __m128i bytes = _mm_packs_epi16(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
    store_half(site->out + first, _mm_max_epi8(bytes, _mm_setzero_si128()));
}

SHARED void lct_avx2_convolve(const lct_filter *filter, const lct_site *sites, int count) {
    const int taps = filter->taps, length = filter->length, step = filter->tap_step;
    for (int first = 0; first < filter->channels; first += LCT_LANES) {
        for (const lct_site *site = sites; site < sites + count; site += LCT_SITE_GROUP) {
            const int8_t *weights = filter->weights + first * taps * length;
            block a = load_block(filter->bias + first), b = a, c = a, d = a;
            for (long start = 0; start < taps * step; start += step) {
                for (long at = start; at < start + length; at += 4, weights += 4 * LCT_LANES) {
                    block w = load_block(weights);
                    a = add_products(a, w, site[0].patch + at);
                    b = add_products(b, w, site[1].patch + at);
                    c = add_products(c, w, site[2].patch + at);
                    d = add_products(d, w, site[3].patch + at);
                }
            }
            finish(a, filter, site, first);
            finish(b, filter, site + 1, first);
            finish(c, filter, site + 2, first);
            finish(d, filter, site + 3, first);
        }
    }
}

#endif
