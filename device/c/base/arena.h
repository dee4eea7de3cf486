/* Hands out the caller's memory. Without memory it only counts, so one routine both sizes and lays out. */
#ifndef LCT_ARENA_H
#define LCT_ARENA_H

#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

typedef struct {
    uint8_t *memory;
    size_t used;
} lct_arena;

static inline void *lct_alloc(lct_arena *arena, int count, size_t item_size) {
    void *start = arena->memory ? arena->memory + arena->used : NULL;
    arena->used += ((size_t)count * item_size + 3) & ~(size_t)3;
    return start;
}

#endif
