/* What the files of NEON kernels share. They keep to what 32-bit Arm has too, but for the few helpers here. */
#ifndef LCT_NEON_H
#define LCT_NEON_H

#ifdef LCT_NEON_AT_RUN_TIME /* Before the C library's headers, whose inline functions must have the same target. */
#pragma GCC target("arch=armv7-a", "fpu=neon")
#endif

#include <arm_neon.h>
#include <string.h>

#include "base/compiler.h"

#ifdef __aarch64__
LCT_INLINE int32_t add_lanes(int32x4_t v) { return vaddvq_s32(v); }

LCT_INLINE uint32x4_t least_lane(uint32x4_t v) { return vdupq_n_u32(vminvq_u32(v)); }

LCT_INLINE int32x4_t add_neighbours(int32x4_t a, int32x4_t b) { return vpaddq_s32(a, b); }
#else
LCT_INLINE int32x2_t fold(int32x4_t v) { return vpadd_s32(vget_low_s32(v), vget_high_s32(v)); }

LCT_INLINE int32_t add_lanes(int32x4_t v) { return vget_lane_s32(vpadd_s32(fold(v), fold(v)), 0); }

LCT_INLINE uint32x4_t least_lane(uint32x4_t v) {
    uint32x2_t two = vmin_u32(vget_low_u32(v), vget_high_u32(v));
    return vdupq_lane_u32(vpmin_u32(two, two), 0);
}

LCT_INLINE int32x4_t add_neighbours(int32x4_t a, int32x4_t b) { return vcombine_s32(fold(a), fold(b)); }
#endif

void lct_neon_transform(lct_bin *bins, const int16_t *frame, int shift);

#endif
