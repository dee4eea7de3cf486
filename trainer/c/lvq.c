#include <stddef.h>

#include "base/compiler.h"
#include "features/codebook.h"

#include "lvq.h"

typedef struct {
    LCT_ALIGNED(64) int16_t blocks[LCT_MAX_CODEWORDS * LCT_MAX_FEATURES];
    int32_t bias[LCT_MAX_CODEWORDS];
} searchable;

static inline void publish(searchable *book, int row, const int32_t *codeword_q16, int pairs) {
    int16_t *entry = book->blocks + 2 * ((row & -LCT_LANES) * pairs + (row & (LCT_LANES - 1)));
    int32_t cost = LCT_COST_OFFSET;
    for (int pair = 0; pair < pairs; pair++, entry += 2 * LCT_LANES) {
        int32_t left = (codeword_q16[2 * pair] + 0x8000) >> 16, right = (codeword_q16[2 * pair + 1] + 0x8000) >> 16;
        entry[0] = (int16_t)(-2 * left);
        entry[1] = (int16_t)(-2 * right);
        cost += left * left + right * right;
    }
    book->bias[row] = cost;
}

void lvq_pass(int32_t *LCT_RESTRICT codebook_q16, int codewords, const int8_t *LCT_RESTRICT frames, size_t count,
              int pairs, int32_t alpha_q16) {
    const lct_kernels *kernels = lct_kernel_set(0);
    const int features = 2 * pairs;
    searchable book;
    const lct_matrix planes = {book.blocks, codewords, pairs};
    for (int row = 0; row < codewords; row++) publish(&book, row, codebook_q16 + row * features, pairs);
    for (; count > 0; count--, frames += features) {
        int16_t x[LCT_MAX_FEATURES];
        uint32_t key;
        for (int i = 0; i < features; i++) x[i] = frames[i];
        kernels->search(&key, 1, &planes, book.bias, x);
        int32_t *winner = codebook_q16 + lct_key_index(key) * features;
        for (int i = 0; i < features; i++) winner[i] += (x[i] * 256 - (winner[i] >> 8)) * alpha_q16 >> 8;
        publish(&book, lct_key_index(key), winner, pairs);
    }
}
