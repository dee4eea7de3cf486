/* Features -> weighted 8-bit features -> their nearest codewords. */
#ifndef LCT_CODEBOOK_H
#define LCT_CODEBOOK_H

#include "features/reader.h"

typedef struct {
    const int16_t *offset, *gain;
    const int32_t *bias;
    lct_matrix planes; /* Each codeword, times -2. */
    int features;
} lct_codebook;

bool lct_codebook_read(lct_codebook *codebook, lct_reader *model, int features);

static inline int lct_key_index(uint32_t key) { return (int)(key & (LCT_MAX_CODEWORDS - 1)); }

static inline int32_t lct_key_cost(uint32_t key) { return (int32_t)(key >> LCT_INDEX_BITS); }

#endif
