/* What the AVX-512 kernels share with the AVX2 ones. */
#ifndef LCT_X86_H
#define LCT_X86_H

#include "kernels/band_totals.h"
#include "kernels/kernels.h"

void lct_avx2_difference(int16_t *out, const int16_t *pcm, int count);
uint64_t lct_avx2_energy(const int16_t *block);
void lct_avx2_transform(lct_bin *bins, const int16_t *frame, int shift);
void lct_avx2_magnitude(lct_bin *bins);
int32_t lct_avx2_dot(const int8_t *a, const int16_t *b, int count);
int32_t lct_avx2_apply_filter(const int16_t *samples, const int16_t *filter, int taps);
bool lct_avx2_add_residual(int16_t *sums, const int16_t *x, const int16_t *plane, int share, int width);
int64_t lct_avx2_dot_rows(const lct_rows *rows, const int8_t *slopes);
int64_t lct_avx2_dot_nibbles(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales);

#endif
