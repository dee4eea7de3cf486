#include <stddef.h>

#include "kernels.h"

/* Except on x86, the compiler's flags decide, so that the linker can drop the kernels that would never run. */
#if defined(LCT_NEON)
#define LCT_BASE_KERNELS lct_neon_kernels
#elif defined(LCT_DSP)
#define LCT_BASE_KERNELS lct_dsp_kernels
#elif defined(LCT_WASM)
#define LCT_BASE_KERNELS lct_wasm_kernels
#else
#define LCT_BASE_KERNELS lct_portable_kernels
#endif

const lct_kernels *lct_kernel_set(int rank) {
#ifdef LCT_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vnni") && rank-- == 0) {
        return &lct_avx512_kernels;
    }
    if (__builtin_cpu_supports("avx2") && rank-- == 0) return &lct_avx2_kernels;
#endif
    return rank == 0 ? &LCT_BASE_KERNELS : NULL;
}
