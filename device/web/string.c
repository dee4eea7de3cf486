#include "string.h"

typedef unsigned char byte;

void *memchr(const void *bytes, int wanted, size_t count) {
    for (const byte *at = bytes; count--; at++) {
        if (*at == (byte)wanted) return (void *)at;
    }
    return NULL;
}

int memcmp(const void *one, const void *other, size_t count) {
    for (const byte *a = one, *b = other; count--; a++, b++) {
        if (*a != *b) return *a - *b;
    }
    return 0;
}

int strcmp(const char *one, const char *other) {
    while (*one && *one == *other) one++, other++;
    return (byte)*one - (byte)*other;
}

char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}
