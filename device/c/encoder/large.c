#include "encoder/large.h"

#include <string.h>

#include "base/fixed.h"
#include "encoder/pool.h"

#ifndef LOCUTOR_NO_ENCODER

bool lct_large_lay_out(lct_large *large, lct_reader model, lct_arena *arena) {
    lct_reader section;
    uint32_t tag;
    memset(large, 0, sizeof *large);
    do section = lct_next_section(&model, &tag);
    while (section.ok && tag != LCT_LARGE_TAG && tag != LCT_ENCODER_TAG);
    if (tag != LCT_LARGE_TAG) return true;

    large->weight = lct_read_number(&section, 0, LCT_MAX_LARGE_WEIGHT);
    large->dimensions = lct_read_number(&section, 2, LCT_MAX_LARGE_DIMENSIONS);
    large->centre = lct_read_bytes(&section, (size_t)large->dimensions * sizeof(int16_t));
    large->sum.values = lct_alloc(arena, large->dimensions, sizeof(int64_t));
    large->held.values = lct_alloc(arena, large->dimensions, sizeof(int64_t));
    large->scratch = lct_alloc(arena, large->dimensions, sizeof(int64_t));
    large->current = lct_alloc(arena, large->dimensions, sizeof(int16_t));
    return section.ok && large->dimensions % 4 == 0;
}

void lct_large_forget(lct_large *large) {
    for (int i = 0; i < large->dimensions; i++) large->sum.values[i] = 0;
    large->sum.lacking = false;
}

void lct_large_add(lct_large *large, const int16_t *embedding, int32_t frames) {
    for (int i = 0; i < large->dimensions; i++) large->sum.values[i] += (int64_t)embedding[i] * frames;
}

void lct_large_merge(lct_large *large) {
    for (int i = 0; i < large->dimensions; i++) large->sum.values[i] += large->held.values[i];
}

/* A float's bits, so that no processor needs to compute with one. */
static uint32_t bits_of(const float *value) {
    uint32_t bits;
    memcpy(&bits, value, sizeof bits);
    return bits;
}

static int32_t exponent_of(const float *value) { return (int32_t)(bits_of(value) >> 23 & 255); }

bool lct_large_take(lct_large *large, const float *values) {
    int32_t top = 0;
    for (int i = 0; i < large->dimensions; i++) top = lct_max(top, exponent_of(values + i));
    if (top == 255) return false;
    for (int i = 0; i < large->dimensions; i++) {
        int32_t exponent = exponent_of(values + i), mantissa = (int32_t)(bits_of(values + i) & 0x7fffff) | 1 << 23;
        int32_t size = exponent ? mantissa >> lct_min(top - exponent, 24) : 0;
        large->scratch[i] = bits_of(values + i) >> 31 ? -size : size;
    }
    lct_to_unit_length(large->current, large->scratch, large->dimensions);
    for (int i = 0; i < large->dimensions; i++) large->scratch[i] = large->current[i] - large->centre[i];
    lct_to_unit_length(large->current, large->scratch, large->dimensions);
    return true;
}

#endif
