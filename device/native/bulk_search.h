/* The nearest codeword of many frames at once. It gives the keys of the runtime's search, sooner. */
#include <stddef.h>

#include "kernels/kernels.h"

/* Fewer would not repay packing the codewords. */
enum { BULK_LEAST_FRAMES = 512 };

/* Each needs the kernels of its name, and planes that are twice an int8, as a codebook's are.
   It returns how many of the first frames it has searched, which may be none. */
size_t bulk_search_avx512(uint32_t *keys, const lct_matrix *planes, const int32_t *bias, const int8_t *features,
                          size_t frames, int columns);
size_t bulk_search_avx2(uint32_t *keys, const lct_matrix *planes, const int32_t *bias, const int8_t *features,
                        size_t frames, int columns);

/* The runtime's search, on a frame of bytes. */
static inline void search_frame(uint32_t *keys, int count, const lct_kernels *kernels, const lct_matrix *planes,
                                const int32_t *bias, const int8_t *frame, int columns) {
    int16_t x[LCT_MAX_FEATURES + 1];
    for (int i = 0; i < columns; i++) x[i] = frame[i];
    x[columns] = 0;
    kernels->search(keys, count, planes, bias, x);
}
