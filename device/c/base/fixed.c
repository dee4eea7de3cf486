#include "base/fixed.h"

int32_t lct_log2(uint32_t x) { return lct_log2_inline(x); }

int32_t lct_exp2(int32_t x) {
    int32_t whole = x >> 8, fraction = x & 255;
    int32_t mantissa_q16 = 65536 + 256 * fraction - (fraction * (256 - fraction) * 88 >> 8);
    return whole >= 16 ? mantissa_q16 << (whole - 16) : mantissa_q16 >> lct_min(16 - whole, 31);
}
