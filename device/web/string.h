/* All that the runtime takes from a C library. The module is built without one, so that it imports nothing. */
#ifndef STRING_H
#define STRING_H

#include <stddef.h>

/* WebAssembly has instructions for these. */
#define memcpy __builtin_memcpy
#define memmove __builtin_memmove
#define memset __builtin_memset

void *memchr(const void *bytes, int wanted, size_t count);
int memcmp(const void *one, const void *other, size_t count);
int strcmp(const char *one, const char *other);
char *strcpy(char *to, const char *from);
size_t strlen(const char *text);

#endif
