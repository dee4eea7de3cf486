/* What the AVX-512 kernels share with the AVX2 ones. */
#ifndef LCT_X86_H
#define LCT_X86_H

#include "kernels.h"

void lct_avx2_difference(int16_t *out, const int16_t *pcm, int count);
uint64_t lct_avx2_energy(const int16_t *block);
void lct_avx2_magnitude(lct_bin *bins);
int32_t lct_avx2_dot(const int8_t *a, const int16_t *b, int count);
int64_t lct_avx2_dot_rows(const lct_rows *rows, const int8_t *slopes);
int64_t lct_avx2_dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales);

/* Band sums from the totals, below each bin, of the strengths and of their rising shares. */
static inline void lct_bands_from_totals(uint32_t *sums, const uint32_t *whole, const uint32_t *rising,
                                         const uint16_t *edges, int count) {
    uint32_t whole_at = whole[edges[1]], rising_at = rising[edges[1]], below = rising_at - rising[edges[0]];
    for (int band = 0; band < count; band++) {
        uint32_t whole_next = whole[edges[band + 2]], rising_next = rising[edges[band + 2]];
        sums[band] = below + ((whole_next - whole_at) >> 1) - (rising_next - rising_at);
        below = rising_next - rising_at;
        whole_at = whole_next, rising_at = rising_next;
    }
}

#endif
