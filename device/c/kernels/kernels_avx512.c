/* The one kernel that gains much from AVX-512, since training spends its time searching large codebooks. */
#include "kernels/kernels.h"

#ifdef LCT_X86
#include <immintrin.h>
#include <string.h>

#include "base/compiler.h"

#define AVX512 __attribute__((target("avx512bw")))

/* Several blocks at once hide the multiplier's latency. Each lane keeps its own three smallest keys, in order. */
AVX512 LCT_INLINE void search_blocks(uint32_t *keys, int count, int blocks, const lct_matrix *planes,
                                     const int32_t *bias, const int16_t *x) {
    __m512i best = _mm512_set1_epi32(-1), second = best, third = best;
    __m512i rows = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    for (int row = 0; row < planes->rows; row += blocks * LCT_LANES) {
        __m512i costs[8];
        LCT_UNROLL(8)
        for (int i = 0; i < blocks; i++) costs[i] = _mm512_loadu_si512(bias + row + i * LCT_LANES);
        const int16_t *entry = planes->blocks + 2 * row * planes->pairs;
        for (int pair = 0; pair < planes->pairs; pair++, entry += 2 * LCT_LANES) {
            int32_t both;
            memcpy(&both, x + 2 * pair, sizeof both);
            LCT_UNROLL(8)
            for (int i = 0; i < blocks; i++) {
                __m512i plane = _mm512_loadu_si512(entry + 2 * LCT_LANES * i * planes->pairs);
                costs[i] = _mm512_add_epi32(costs[i], _mm512_madd_epi16(_mm512_set1_epi32(both), plane));
            }
        }
        LCT_UNROLL(8)
        for (int i = 0; i < blocks; i++, rows = _mm512_add_epi32(rows, _mm512_set1_epi32(LCT_LANES))) {
            __m512i key = _mm512_or_si512(_mm512_slli_epi32(costs[i], LCT_INDEX_BITS), rows);
            if (count > 1) {
                third = _mm512_min_epu32(third, _mm512_max_epu32(second, key));
                second = _mm512_min_epu32(second, _mm512_max_epu32(best, key));
            }
            best = _mm512_min_epu32(best, key);
        }
    }
    for (int i = 0; i < count; i++) {
        keys[i] = _mm512_reduce_min_epu32(best);
        __mmask16 taken = _mm512_cmpeq_epi32_mask(best, _mm512_set1_epi32((int32_t)keys[i]));
        best = _mm512_mask_mov_epi32(best, taken, second);
        second = _mm512_mask_mov_epi32(second, taken, third);
    }
}

AVX512 void lct_avx512_search(uint32_t *keys, int count, const lct_matrix *planes, const int32_t *bias,
                              const int16_t *x) {
    if (planes->rows % (8 * LCT_LANES) == 0) {
        search_blocks(keys, count, 8, planes, bias, x);
    } else {
        search_blocks(keys, count, 1, planes, bias, x);
    }
}
#endif
