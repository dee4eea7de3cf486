#include <stddef.h>

#include "kernels.h"

const lct_kernels *lct_kernel_set(int rank) {
#ifdef LCT_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vnni") && rank-- == 0) {
        return &lct_avx512_kernels;
    }
    if (__builtin_cpu_supports("avx2") && rank-- == 0) return &lct_avx2_kernels;
#endif
    return rank == 0 ? &lct_portable_kernels : NULL;
}
