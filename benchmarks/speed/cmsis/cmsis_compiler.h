/* The little of CMSIS-Core that CMSIS-DSP's MFCC needs, over the compiler's own intrinsics. */
#ifndef CMSIS_COMPILER_H
#define CMSIS_COMPILER_H

#include <arm_acle.h>
#include <stdint.h>

#define __STATIC_FORCEINLINE __attribute__((always_inline)) static inline
#define __STATIC_INLINE static inline
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __WEAK __attribute__((weak))
#define __CLZ(x) ((x) ? __builtin_clz(x) : 32)
#define __ROR __ror

#ifdef __ARM_FEATURE_DSP
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __QADD16 __qadd16
#define __QSUB16 __qsub16
#define __QASX __qasx
#define __QSAX __qsax
#define __SHADD16 __shadd16
#define __SHSUB16 __shsub16
#define __SHASX __shasx
#define __SHSAX __shsax
#define __SMUAD __smuad
#define __SMUADX __smuadx
#define __SMUSD __smusd
#define __SMUSDX __smusdx
#define __SMLAD __smlad
#define __SMLADX __smladx
#define __SMLSDX __smlsdx
#define __SMLALD __smlald
#define __PKHBT(low, high, shift)                                                           \
    __extension__({                                                                         \
        uint32_t both;                                                                      \
        __asm__("pkhbt %0, %1, %2, lsl %3" : "=r"(both) : "r"(low), "r"(high), "I"(shift)); \
        both;                                                                               \
    })
#else
__STATIC_FORCEINLINE int32_t __SSAT(int32_t x, uint32_t bits) {
    int32_t most = (int32_t)((1u << (bits - 1)) - 1);
    return x > most ? most : x < -most - 1 ? -most - 1 : x;
}
#endif

#endif
