#include <stddef.h>

#include "kernels/kernels.h"

#ifdef LCT_NEON_AT_RUN_TIME
#include <sys/auxv.h>
enum { HAS_NEON = 1 << 12 }; /* In AT_HWCAP. Each C library has another name for it. */
#endif

#ifdef LCT_X86
static bool has_avx2(void) { return __builtin_cpu_supports("avx2"); }
#elif defined(LCT_AVX2)
#include <intrin.h>

/* The answer is kept, since asking is slow in a virtual machine. Every thread would write the same one. */
static bool has_avx2(void) {
    enum { OS_AND_AVX = 3 << 27, WIDE_REGISTERS_ARE_SAVED = 6, AVX2 = 1 << 5 };
    static volatile int known = -1;
    if (known < 0) {
        int basic[4], extended[4];
        __cpuid(basic, 1);
        __cpuidex(extended, 7, 0);
        known = (basic[2] & OS_AND_AVX) == OS_AND_AVX && !(~_xgetbv(0) & WIDE_REGISTERS_ARE_SAVED) && extended[1] & AVX2;
    }
    return known;
}
#endif

/* Where they can, the compiler's flags decide, so that the linker can drop the kernels that would never run. */
#if defined(LCT_NEON) && !defined(LCT_NEON_AT_RUN_TIME)
#define LCT_BASE_KERNELS lct_neon_kernels
#elif defined(LCT_DSP)
#define LCT_BASE_KERNELS lct_dsp_kernels
#elif defined(LCT_THUMB)
#define LCT_BASE_KERNELS lct_thumb_kernels
#elif defined(LCT_WASM)
#define LCT_BASE_KERNELS lct_wasm_kernels
#else
#define LCT_BASE_KERNELS lct_portable_kernels
#endif

static const lct_kernels *supported(int rank) {
#ifdef LCT_X86
    bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni");
    if (has_avx512 && rank-- == 0) return &lct_avx512_kernels;
#endif
#ifdef LCT_AVX2
    if (has_avx2() && rank-- == 0) return &lct_avx2_kernels;
#elif defined(LCT_NEON_AT_RUN_TIME)
    if (getauxval(AT_HWCAP) & HAS_NEON && rank-- == 0) return &lct_neon_kernels;
#endif
    return rank == 0 ? &LCT_BASE_KERNELS : NULL;
}

#ifdef LCT_KERNELS_FROM_ENVIRONMENT
#include <stdlib.h>
#include <string.h>

/* For the Python extensions: the sets start from the one that LOCUTOR_KERNELS names. It is read once, since other
 * threads may change the environment later. */
const lct_kernels *lct_kernel_set(int rank) {
    static int skipped = -1;
    if (skipped < 0) {
        const char *wanted = getenv("LOCUTOR_KERNELS");
        int place = 0;
        while (wanted && supported(place) && strcmp(supported(place)->name, wanted)) place++;
        skipped = supported(place) ? place : 0;
    }
    return supported(skipped + rank);
}
#else
const lct_kernels *lct_kernel_set(int rank) { return supported(rank); }
#endif
