/* The last layer's frames -> each channel's mean and deviation -> the embedding. */
#ifndef LCT_POOL_H
#define LCT_POOL_H

#include "base/arena.h"
#include "features/reader.h"

typedef struct {
    const int16_t *offset, *gain;
    const int8_t *projection;
    int channels, dimensions;
    int64_t *recalled; /* The embeddings of earlier speech, each times its frames. */
    uint32_t *sums, *squares;
    int32_t count;
} lct_pool;

/* What embedding works in: too much for a microcontroller's stack. */
typedef struct {
    int64_t *vector;
    int16_t *pooled;
} lct_pool_scratch;

bool lct_pool_read(lct_pool *pool, lct_reader *section);
void lct_pool_alloc(lct_pool *pool, lct_arena *arena);
lct_pool_scratch lct_pool_alloc_scratch(const lct_pool *pool, lct_arena *arena);
void lct_pool_reset(lct_pool *pool);
void lct_pool_add(lct_pool *pool, const uint8_t *frame);
void lct_pool_merge(lct_pool *pool, const lct_pool *other); /* Together they are below LCT_POOLED_LIMIT. */
void lct_pool_recall(lct_pool *pool, const int16_t *embedding, int32_t frames);

void lct_to_unit_length(int16_t *unit, const int64_t *vector, int count);

/* Each pooled frame weighs as much as `stride` recalled ones. With neither, the embedding is zero. */
void lct_pool_embed(const lct_pool *pool, const lct_pool_scratch *scratch, const lct_kernels *kernels, int32_t stride,
                    int16_t *embedding);

#endif
