/* The nearest codeword of many frames at once. It gives the keys of the runtime's search, sooner. */
#include <stddef.h>

#include "kernels.h"

/* Needs the AVX-512 kernels, and planes that are twice an int8, as a codebook's are.
   Returns how many of the first frames it has searched, which may be none. */
size_t bulk_search(uint32_t *keys, const lct_matrix *planes, const int32_t *bias, const int8_t *features, size_t frames,
                   int columns);
