/* The three smallest keys of a search, for the kernels that look at one codeword at a time. */
#ifndef LCT_NBEST_H
#define LCT_NBEST_H

#include "base/compiler.h"
#include "base/constants.h"

typedef struct {
    uint32_t first, second, third;
} lct_nbest;

#define LCT_NBEST_EMPTY {UINT32_MAX, UINT32_MAX, UINT32_MAX}

static inline void lct_nbest_insert(lct_nbest *best, uint32_t cost, int row) {
    if (cost << LCT_INDEX_BITS >= best->third) return; /* As most do, before their key is made. */
    LCT_OPAQUE(cost);
    uint32_t key = cost << LCT_INDEX_BITS | (uint32_t)row;
    if (key >= best->third) return;
    best->third = key < best->second ? best->second : key;
    if (key < best->second) best->second = key < best->first ? best->first : key;
    if (key < best->first) best->first = key;
}

static inline void lct_nbest_store(uint32_t *keys, int count, lct_nbest best) {
    keys[0] = best.first;
    if (count > 1) keys[1] = best.second, keys[2] = best.third;
}

#endif
