/* What compilers spell differently. */
#ifndef LCT_COMPILER_H
#define LCT_COMPILER_H

#ifdef _MSC_VER /* Without a flag, it knows neither restrict nor _Alignas. */
#define LCT_RESTRICT __restrict
#define LCT_ALIGNED(bytes) __declspec(align(bytes))
#else
#define LCT_RESTRICT restrict
#define LCT_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif

#endif
