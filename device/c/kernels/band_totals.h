/* The last step of `sum_bands`, for kernels that take running totals a vector at a time. */
#ifndef LCT_BAND_TOTALS_H
#define LCT_BAND_TOTALS_H

#include <stdint.h>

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
