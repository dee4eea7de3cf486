#include "encoder/pool.h"

#ifndef LOCUTOR_NO_ENCODER

#include <string.h>

#include "base/fixed.h"

bool lct_pool_read(lct_pool *pool, lct_reader *section) {
    int pooled = lct_read_number(section, 2 * LCT_LANES, 2 * LCT_MAX_CHANNELS);
    pool->channels = pooled / 2;
    pool->offset = lct_read_bytes(section, (size_t)pooled * sizeof(int16_t));
    pool->gain = lct_read_vector(section, pooled, sizeof(int16_t));
    pool->dimensions = lct_read_number(section, 2, LCT_MAX_DIMENSIONS);
    pool->projection = lct_read_vector(section, pooled, (size_t)pool->dimensions);
    return section->ok && pooled % 2 == 0 && pool->dimensions % 2 == 0;
}

void lct_pool_alloc(lct_pool *pool, lct_arena *arena) {
    pool->recalled = lct_alloc(arena, pool->dimensions, sizeof(int64_t));
    pool->sums = lct_alloc(arena, pool->channels, sizeof(uint32_t));
    pool->squares = lct_alloc(arena, pool->channels, sizeof(uint32_t));
}

lct_pool_scratch lct_pool_alloc_scratch(const lct_pool *pool, lct_arena *arena) {
    int64_t *vector = lct_alloc(arena, pool->dimensions, sizeof(int64_t));
    return (lct_pool_scratch){vector, lct_alloc(arena, 2 * pool->channels, sizeof(int16_t))};
}

void lct_pool_reset(lct_pool *pool) {
    memset(pool->recalled, 0, (size_t)pool->dimensions * sizeof *pool->recalled);
    memset(pool->sums, 0, (size_t)pool->channels * sizeof *pool->sums);
    memset(pool->squares, 0, (size_t)pool->channels * sizeof *pool->squares);
    pool->count = 0;
}

void lct_pool_add(lct_pool *pool, const uint8_t *frame) {
    uint32_t *sums = pool->sums, *squares = pool->squares;
    if (pool->count == LCT_POOLED_LIMIT) return;
    pool->count++;
    for (int i = 0, channels = pool->channels; i < channels; i++) {
        sums[i] += frame[i];
        squares[i] += (uint32_t)(frame[i] * frame[i]);
    }
}

void lct_pool_merge(lct_pool *pool, const lct_pool *other) {
    for (int i = 0; i < pool->channels; i++) pool->sums[i] += other->sums[i], pool->squares[i] += other->squares[i];
    pool->count += other->count;
}

void lct_pool_recall(lct_pool *pool, const int16_t *embedding, int32_t frames) {
    for (int i = 0; i < pool->dimensions; i++) pool->recalled[i] += (int64_t)embedding[i] * frames;
}

/* Rounded down; x > 0. */
static uint32_t square_root(uint64_t x) {
    uint32_t root = 0;
    for (uint32_t bit = 1u << lct_top_bit64(x) / 2; bit; bit >>= 1) {
        root |= (uint64_t)(root | bit) * (root | bit) <= x ? bit : 0;
    }
    return root;
}

void lct_to_unit_length(int16_t *unit, const int64_t *vector, int count) {
    uint64_t largest = 1, energy = 1;
    for (int i = 0; i < count; i++) largest |= (uint64_t)(vector[i] < 0 ? -vector[i] : vector[i]);
    int excess = lct_max(lct_top_bit64(largest) - 20, 0);
    for (int i = 0; i < count; i++) energy += (uint64_t)((vector[i] >> excess) * (vector[i] >> excess));
    int64_t scale_q30 = ((int64_t)1 << (30 + LCT_EMBEDDING_BITS)) / square_root(energy);
    for (int i = 0; i < count; i++) unit[i] = (int16_t)(((vector[i] >> excess) * scale_q30 + (1 << 29)) >> 30);
}

static void project(int64_t *vector, int16_t *pooled, const lct_pool *pool, const lct_kernels *kernels) {
    int channels = pool->channels;
    uint32_t count = (uint32_t)pool->count;
    for (int i = 0; i < channels; i++) {
        int32_t mean_q8 = (int32_t)((pool->sums[i] << 8) / count);
        int32_t variance_q16 = (int32_t)(((uint64_t)pool->squares[i] << 16) / count) - mean_q8 * mean_q8;
        uint32_t deviation_q8 = square_root((uint32_t)lct_max(variance_q16, 1 << 16));
        pooled[i] = (int16_t)(mean_q8 >> (8 - LCT_POOLED_BITS));
        pooled[channels + i] = (int16_t)(deviation_q8 >> (8 - LCT_POOLED_BITS));
    }
    kernels->weigh(pooled, pool->offset, pool->gain, 2 * channels);
    for (int i = 0; i < pool->dimensions; i++) {
        vector[i] = kernels->dot(pool->projection + i * 2 * channels, pooled, 2 * channels);
    }
}

void lct_pool_embed(const lct_pool *pool, const lct_pool_scratch *scratch, const lct_kernels *kernels, int32_t stride,
                    int16_t *embedding) {
    int64_t *vector = scratch->vector, frames = (int64_t)pool->count * stride;
    memset(vector, 0, (size_t)pool->dimensions * sizeof *vector);
    if (frames) project(vector, scratch->pooled, pool, kernels);
    lct_to_unit_length(embedding, vector, pool->dimensions);
    for (int i = 0; i < pool->dimensions; i++) vector[i] = embedding[i] * frames + pool->recalled[i];
    lct_to_unit_length(embedding, vector, pool->dimensions);
}

#endif
