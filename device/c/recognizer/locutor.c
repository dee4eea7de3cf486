/* Setting a recogniser up, and the path from PCM to statistics. */
#include "base/fixed.h"
#include "model/model_file.h"
#include "model/speaker.h"
#include "recognizer/state.h"

#define LCT_CHAIN_FEATURES LCT_MAX_FEATURES
#include "recognizer/chain.h"

typedef char state_size_is_enough[sizeof(locutor) <= LOCUTOR_STATE_SIZE ? 1 : -1];

const char *locutor_error_text(locutor_error error) {
    switch (error) {
        case LOCUTOR_OK: return "no error";
        case LOCUTOR_NOT_A_MODEL: return "not a Locutor model";
        case LOCUTOR_NEWER_FORMAT: return "the model needs a newer runtime";
        case LOCUTOR_OLDER_FORMAT: return "the model is of an older format: export it again";
        case LOCUTOR_DAMAGED: return "truncated or damaged";
        case LOCUTOR_MISALIGNED: return "misaligned";
        case LOCUTOR_NO_ROOM: return "not enough room";
        case LOCUTOR_OTHER_MODEL: return "enrolled on another model";
        case LOCUTOR_BAD_NAME: return "a name has 1 to 255 bytes";
        case LOCUTOR_TOO_LITTLE_SPEECH: return "too little speech";
        case LOCUTOR_BAD_RATE: return "not 8 to 96 kHz";
        case LOCUTOR_BAD_SAMPLES: return "floats beyond 1";
        case LOCUTOR_NEEDS_ENCODER: return "built without the encoder";
        case LOCUTOR_NOT_SPEECH: return "not speech";
#ifndef LOCUTOR_NO_ENCODER
        case LOCUTOR_BAD_EMBEDDING: return "not an embedding of this model's encoder";
        case LOCUTOR_NEEDS_EMBEDDING: return "a large model needs its encoder's embedding before the audio";
#endif
        default: return "refused";
    }
}

const char *locutor_status_text(locutor_status status) {
    switch (status) {
        case LOCUTOR_MATCH: return "match";
        case LOCUTOR_UNKNOWN: return "unknown";
        case LOCUTOR_TOO_SHORT: return "too_short";
        case LOCUTOR_NO_SPEECH: return "no_speech";
    }
    return "?";
}

static size_t lay_out(locutor *voice, void *memory) {
    const lct_model *model = &voice->model;
    lct_arena arena = {memory, LOCUTOR_STATE_SIZE};
    voice->encoder = model->encoder ? lct_encoder_alloc(model->encoder, model->bands.count, &arena) : NULL;
    voice->listener = lct_listener_alloc(&model->tables, &arena);
    voice->words = model->words ? lct_words_alloc(model->words, model->bands.count, &arena) : NULL;
    lct_bands_alloc(&voice->bands, &model->bands, &arena);
    lct_features_alloc(&voice->features, &model->features, &arena);
    lct_statistics_alloc(&voice->statistics, &model->tables, &arena);
    voice->scratch = lct_alloc(&arena, lct_probe_inputs(model) + 1, sizeof(int16_t));
    voice->gains = lct_alloc(&arena, model->slopes.directions ? model->tables.codewords : 0, sizeof(int32_t));
    return arena.used;
}

size_t lct_memory_size(const lct_model *model) {
    locutor voice = {.model = *model};
    return lay_out(&voice, NULL);
}

size_t locutor_memory_size(const void *model, size_t model_size) {
    locutor voice;
    return lct_model_read(&voice.model, model, model_size) == LOCUTOR_OK ? lay_out(&voice, NULL) : 0;
}

locutor_error locutor_open(locutor **voice, void *memory, size_t memory_size, const void *model, size_t model_size) {
    locutor *opened = memory;
    *voice = NULL;
    if ((uintptr_t)memory % 8) return LOCUTOR_MISALIGNED;
    if (memory_size < LOCUTOR_STATE_SIZE) return LOCUTOR_NO_ROOM;
    locutor_error error = lct_model_read(&opened->model, model, model_size);
    if (error != LOCUTOR_OK) return error;
    if (memory_size < lay_out(opened, NULL)) return LOCUTOR_NO_ROOM;

    lay_out(opened, memory);
    opened->kernels = lct_kernel_set(0);
    locutor_set_speakers(opened, NULL, 0);
    locutor_set_guest_rate(opened, opened->model.rule->guests_per_million);
    locutor_reset(opened);
    *voice = opened;
    return LOCUTOR_OK;
}

size_t locutor_model_speakers(const locutor *voice, const locutor_speaker **list, size_t room) {
    size_t count = 0;
    lct_reader rest = voice->model.speakers;
    for (const locutor_speaker *record; (!list || count < room) && (record = lct_next_speaker(&rest)) != NULL;
         count++) {
        if (list) list[count] = record;
    }
    return count;
}

locutor_error locutor_open_speaker(const locutor *voice, const locutor_speaker **speaker, const void *record,
                                   size_t size) {
    locutor_error error = (uintptr_t)record % 4 ? LOCUTOR_MISALIGNED : lct_speaker_check(record, size, &voice->model);
    *speaker = error == LOCUTOR_OK ? record : NULL;
    return error;
}

void locutor_set_speakers(locutor *voice, const locutor_speaker *const *list, size_t count) {
    voice->speakers = list;
    voice->speaker_count = count < LCT_MAX_SPEAKERS ? (int32_t)count : LCT_MAX_SPEAKERS;
    lct_listener_forget_names(voice->listener);
}

void locutor_set_guest_rate(locutor *voice, int32_t per_million) {
    voice->guests_per_million = lct_clamp(per_million, 1, LCT_MILLION);
}

void lct_forget(locutor *voice) {
    lct_statistics_reset(&voice->statistics, &voice->model.tables);
    if (voice->encoder) lct_encoder_forget(voice->encoder, voice->kernels);
}

void locutor_reset(locutor *voice) {
    chain_restart(voice);
    lct_forget(voice);
    if (voice->words) lct_words_reset(voice->words);
    lct_listener_reset(voice->listener);
}

static void take_features(locutor *voice, int16_t *features) {
    lct_statistics_add(&voice->statistics, &voice->model.tables, &voice->model.codebook, voice->kernels, features);
    if (voice->encoder) lct_encoder_count_speech(voice->encoder);
}

lct_frame_kind lct_process_frame(locutor *voice, lct_pcm *pcm) { return chain_process_frame(voice, pcm); }

void lct_drain(locutor *voice) {
    lct_gate gate = voice->features.gate;
    chain_drain(voice);
    lct_features_reset(&voice->features, &voice->model.features);
    voice->features.gate = gate;
}

void locutor_feed(locutor *voice, const int16_t *pcm, size_t count) {
    for (lct_pcm rest = {pcm, count}; rest.left;) lct_process_frame(voice, &rest);
}

void locutor_end_utterance(locutor *voice) {
    chain_drain(voice);
    if (voice->words) lct_words_drain(voice->words, voice->kernels);
    chain_restart(voice);
}
