/* The loops of `dot_rows` and `dot_nibbles`, for kernels that sum one row at a time. Each passes its own inline
 * function for that, and the compiler makes one loop of the two. */
#ifndef LCT_ROW_PRODUCTS_H
#define LCT_ROW_PRODUCTS_H

#include "base/compiler.h"
#include "kernels/kernels.h"

/* The products of the low nibbles with one row of values, and of the high ones with the next. */
typedef struct {
    int32_t low, high;
} lct_two_products;

LCT_INLINE int64_t lct_sum_rows(const lct_rows *rows, const int8_t *slopes,
                                int32_t (*dot)(const int8_t *a, const int16_t *b, int count)) {
    int64_t total = 0;
    for (int row = 0, at = 0; row < rows->count; row++, at += rows->width) {
        total += (int64_t)dot(slopes + at, rows->values + at, rows->width) * rows->gains[row];
    }
    return total;
}

LCT_INLINE int64_t lct_sum_nibble_rows(const lct_rows *rows, const int8_t *nibbles, const uint8_t *scales,
                                       lct_two_products (*dot)(const int8_t *nibbles, const int16_t *values,
                                                               int width)) {
    int64_t total = 0;
    for (int row = 0, width = rows->width; row < rows->count; row += 2, nibbles += width) {
        lct_two_products two = dot(nibbles, rows->values + row * width, width);
        total += (int64_t)two.low * (rows->gains[row] * scales[row]) +
                 (int64_t)two.high * (rows->gains[row + 1] * scales[row + 1]);
    }
    return total;
}

#endif
