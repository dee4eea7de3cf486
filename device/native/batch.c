#include <stdlib.h>
#include <string.h>

#include "people/roster.h"

#include "batch.h"
#include "bulk_search.h"

#define LCT_CHAIN_FEATURES LCT_MAX_CANDIDATES
#include "recognizer/chain.h"

const char *batch_kernel_name(int rank) { return lct_kernel_set(rank) ? lct_kernel_set(rank)->name : NULL; }

void batch_use_kernels(locutor *voice, int rank) { voice->kernels = lct_kernel_set(rank); }

size_t batch_resample(int16_t *out, locutor_resampler *resampler, locutor_audio *audio) {
    size_t made = 0;
    for (; audio->count && locutor_resample(resampler, audio) == LOCUTOR_OK; made += resampler->count)
        memcpy(out + made, resampler->pcm, resampler->count * sizeof *out);
    return made;
}

size_t batch_person_size(const locutor_roster *roster, int32_t place) { return lct_person_size(roster, place); }

/* A recogniser with only a front end, whose features are kept. */
typedef struct {
    locutor voice;
    int16_t *out;
    long frames;
} extractor;

static void take_features(locutor *voice, int16_t *features) {
    extractor *kept = (extractor *)voice;
    int count = voice->model.features.mean.count;
    memcpy(kept->out + kept->frames++ * count, features, (size_t)count * sizeof *features);
}

long batch_extract(int16_t *out, int16_t *embedding, const void *sections, size_t size, const int16_t *pcm,
                   size_t samples, int rank) {
    extractor kept = {.voice.kernels = lct_kernel_set(rank), .out = out};
    locutor *voice = &kept.voice;
    lct_model *model = &voice->model;
    lct_reader reader = {sections, size, true};
    if (!lct_bands_read(&model->bands, &reader)) return -1;
    if (!lct_features_read(&model->features, &reader, model->bands.count, LCT_MAX_CANDIDATES)) return -1;

    lct_arena arena = {NULL, 0};
    for (int pass = 0; pass < 2; pass++) {
        if (pass) arena = (lct_arena){malloc(arena.used), 0};
        if (embedding) voice->encoder = lct_encoder_alloc(reader.next, model->bands.count, &arena);
        lct_bands_alloc(&voice->bands, &model->bands, &arena);
        lct_features_alloc(&voice->features, &model->features, &arena);
    }
    if (!arena.memory) return -1;
    chain_restart(voice);
    if (embedding) lct_encoder_forget(voice->encoder, voice->kernels);
    for (lct_pcm rest = {pcm, samples}; rest.left;) chain_process_frame(voice, &rest);
    chain_drain(voice);
    if (embedding) lct_encoder_write(voice->encoder, voice->kernels, embedding);
    free(arena.memory);
    return kept.frames;
}

void batch_accumulate(int32_t *counts, int16_t *sums, int width, const void *sections, size_t size,
                      const int16_t *features, size_t frames, int columns) {
    const lct_kernels *kernels = lct_kernel_set(0);
    lct_reader reader = {sections, size, true};
    lct_codebook codebook;
    lct_table_settings settings = {.width = width};
    lct_statistics statistics = {counts, sums, 0};
    if (!lct_codebook_read(&codebook, &reader, columns) || !lct_table_settings_read(&settings, &reader, &codebook))
        return;
    for (int16_t x[LCT_MAX_FEATURES]; frames--; features += columns) {
        lct_statistics_add(&statistics, &settings, &codebook, kernels,
                           memcpy(x, features, (size_t)columns * sizeof *x));
    }
}

void batch_weigh(int8_t *out, const int16_t *features, size_t frames, int stride, const int32_t *columns,
                 const int16_t *offset, const int16_t *gain, int count) {
    const lct_kernels *kernels = lct_kernel_set(0);
    /* Each step runs over several frames, so that none waits for the stores of the step before. */
    int16_t x[16][LCT_MAX_CANDIDATES + 1];
    for (size_t group; frames; frames -= group) {
        group = frames < 16 ? frames : 16;
        for (size_t f = 0; f < group; f++, features += stride) {
            for (int i = 0; i < count; i++) x[f][i] = features[columns[i]];
        }
        for (size_t f = 0; f < group; f++) kernels->weigh(x[f], offset, gain, count);
        for (size_t f = 0; f < group; f++, out += count) {
            for (int i = 0; i < count; i++) out[i] = (int8_t)x[f][i];
        }
    }
}

void batch_search(uint32_t *keys, int count, const int16_t *planes, const int32_t *bias, int codewords,
                  const int8_t *features, size_t frames, int columns, int rank) {
    const lct_kernels *kernels = lct_kernel_set(rank);
    lct_matrix matrix = {planes, codewords, (columns + 1) / 2};
#ifdef LCT_X86
    if (count == 1 && kernels != &lct_portable_kernels) {
        size_t done = kernels == &lct_avx2_kernels ? bulk_search_avx2(keys, &matrix, bias, features, frames, columns)
                                                   : bulk_search_avx512(keys, &matrix, bias, features, frames, columns);
        keys += done, features += done * columns, frames -= done;
    }
#endif
    for (; frames--; features += columns, keys += count)
        search_frame(keys, count, kernels, &matrix, bias, features, columns);
}
