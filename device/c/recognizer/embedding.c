/* The calls with which an app hands in a large model's embeddings. */
#include "recognizer/state.h"

#ifndef LOCUTOR_NO_ENCODER

size_t locutor_embedding_size(const locutor *voice) {
    return voice->encoder ? (size_t)lct_encoder_large(voice->encoder)->dimensions : 0;
}

locutor_error locutor_set_embedding(locutor *voice, const float *embedding, size_t count) {
    if (!locutor_embedding_size(voice)) return LOCUTOR_BAD_EMBEDDING;
    lct_large *large = lct_encoder_large(voice->encoder);
    large->has_current = count == (size_t)large->dimensions && lct_large_take(large, embedding);
    return large->has_current ? LOCUTOR_OK : LOCUTOR_BAD_EMBEDDING;
}

void locutor_set_embedder(locutor *voice, locutor_embedder *embedder, void *context) {
    if (!locutor_embedding_size(voice)) return;
    lct_large *large = lct_encoder_large(voice->encoder);
    large->embedder = embedder, large->context = context;
}

#endif
