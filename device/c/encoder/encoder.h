/* Levels -> a small convolutional network -> an embedding of the voice. */
#ifndef LCT_ENCODER_H
#define LCT_ENCODER_H

#include "encoder/large.h"
#include "encoder/layer.h"
#include "features/cepstra.h"

/* It lies in the caller's memory, and only if the model has an encoder. */
typedef struct lct_encoder lct_encoder;

#ifndef LOCUTOR_NO_ENCODER

#define LCT_ENCODER_REFUSAL LOCUTOR_DAMAGED
#define lct_dimensions(model) ((model)->dimensions)
#define lct_is_large_tag(tag) ((tag) == LCT_LARGE_TAG)
#define lct_is_large_format(version) ((version) == LCT_LARGE_FORMAT_VERSION)

/* Checks the encoder's sections, and steps over them. Returns the embedding's dimensions, or 0 if they are bad.
 * In a large model, an embedding is this encoder's and then the published one's. */
int lct_encoder_check(lct_reader *model, int bands);

/* `sections` have been checked. The arena is aligned to 8 bytes, and stays so. */
lct_encoder *lct_encoder_alloc(const uint8_t *sections, int bands, lct_arena *arena);

/* Starts a new utterance in a new room. What it has pooled stays. */
void lct_encoder_restart(lct_encoder *encoder);
void lct_encoder_push(lct_encoder *encoder, const lct_kernels *kernels, const lct_levels *levels);

/* Takes in the frames that the feature stage still holds, and starts a new utterance in the same room. */
void lct_encoder_drain(lct_encoder *encoder, const lct_kernels *kernels);

/* Forgets the speech so far, but not what its layers need of it for the next frames. */
void lct_encoder_forget(lct_encoder *encoder, const lct_kernels *kernels);

/* A listener holds other speech aside. These exchange that with the speech so far, and add it to that. */
void lct_encoder_swap(lct_encoder *encoder, const lct_kernels *kernels);
void lct_encoder_merge(lct_encoder *encoder);

/* Adds the speech that made an embedding. */
void lct_encoder_recall(lct_encoder *encoder, const int16_t *embedding, int32_t frames);

/* The embedding of all the speech, which is valid until the next call, or else written to `embedding`. */
const int16_t *lct_encoder_embed(lct_encoder *encoder, const lct_kernels *kernels);
void lct_encoder_write(lct_encoder *encoder, const lct_kernels *kernels, int16_t *embedding);

/* The weighted cosines of two embeddings. */
int32_t lct_encoder_compare_q15(const lct_encoder *encoder, const int16_t *one, const int16_t *other, int32_t weight);

lct_large *lct_encoder_large(lct_encoder *encoder);

/* The next three do nothing but in a large model. A frame that passes the gate has the current embedding. */
void lct_encoder_count_speech(lct_encoder *encoder);
bool lct_encoder_lacks_embedding(const lct_encoder *encoder);

/* Asks the app's embedder for that of all the speech, which is this part of the stream. */
void lct_encoder_ask(lct_encoder *encoder, uint32_t start, uint32_t end, bool final);

#else /* This build has none of the code, and refuses a model with an encoder. */

#define LCT_ENCODER_REFUSAL LOCUTOR_NEEDS_ENCODER
#define lct_dimensions(model) 0
#define lct_is_large_tag(tag) false
#define lct_is_large_format(version) false
#define lct_encoder_check(model, bands) 0
#define lct_encoder_alloc(sections, bands, arena) NULL
#define lct_encoder_restart(encoder) (void)0
#define lct_encoder_push(encoder, kernels, levels) (void)0
#define lct_encoder_drain(encoder, kernels) (void)0
#define lct_encoder_forget(encoder, kernels) (void)0
#define lct_encoder_swap(encoder, kernels) (void)0
#define lct_encoder_merge(encoder) (void)0
#define lct_encoder_recall(encoder, embedding, frames) (void)0
#define lct_encoder_embed(encoder, kernels) NULL
#define lct_encoder_write(encoder, kernels, embedding) (void)0
#define lct_encoder_compare_q15(encoder, one, other, weight) 0
#define lct_encoder_count_speech(encoder) (void)0
#define lct_encoder_lacks_embedding(encoder) false
#define lct_encoder_ask(encoder, start, end, final) (void)0

#endif
#endif
