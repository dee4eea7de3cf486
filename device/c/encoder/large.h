/* The embeddings of a published encoder, which the app runs, summed over the speech. */
#ifndef LCT_LARGE_H
#define LCT_LARGE_H

#include "base/arena.h"
#include "features/reader.h"
#include "include/locutor.h"

#define LCT_LARGE_TAG LCT_TAG('L', 'A', 'R', 'G')
#define LCT_ENCODER_TAG LCT_TAG('E', 'N', 'C', 'O') /* That of the section which follows it. */

typedef struct {
    int64_t *values; /* Each embedding times its frames of speech. */
    bool lacking;    /* Some speech came without one. */
} lct_large_sum;

typedef struct {
    const int16_t *centre;
    int32_t dimensions, weight; /* In any other model they are 0. */
    lct_large_sum sum, held;
    int64_t *scratch;
    int16_t *current; /* That of the audio now being fed, if `has_current`. */
    bool has_current;
    locutor_embedder *embedder;
    void *context;
} lct_large;

/* Reads its section, if one comes before the encoder's. */
bool lct_large_lay_out(lct_large *large, lct_reader model, lct_arena *arena);

void lct_large_forget(lct_large *large);
void lct_large_add(lct_large *large, const int16_t *embedding, int32_t frames);
void lct_large_merge(lct_large *large);

/* Makes the app's values the current embedding, unless they are not all finite. */
bool lct_large_take(lct_large *large, const float *values);

#endif
