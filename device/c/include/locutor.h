/* Locutor: says who is speaking. C99, with no heap, floats, stdio or mutable globals.
 *
 *     locutor_open(&voice, memory, sizeof memory, model, model_size);
 *     locutor_set_speakers(voice, speakers, locutor_model_speakers(voice, speakers, ROOM));
 *     locutor_feed(voice, pcm, count);            as often as audio arrives
 *     locutor_end_utterance(voice);
 *     locutor_identify(voice, &result, NULL);
 *     locutor_reset(voice);                       before the next person speaks
 *
 * Audio is 16 kHz mono; locutor_audio.h converts floats and other rates.
 * A `locutor` serves one thread at a time; any number may share one model. */
#ifndef LOCUTOR_H
#define LOCUTOR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The part of locutor_memory_size() that is the same for every model. */
#define LOCUTOR_STATE_SIZE (1040 + 46 * sizeof(void *))

typedef struct locutor locutor;
typedef struct locutor_speaker locutor_speaker; /* A speaker's record, read in place. */

typedef enum {
    LOCUTOR_OK,
    LOCUTOR_NOT_A_MODEL,
    LOCUTOR_NEWER_FORMAT,
    LOCUTOR_DAMAGED,
    LOCUTOR_MISALIGNED,
    LOCUTOR_NO_ROOM,
    LOCUTOR_OTHER_MODEL, /* The speaker enrolled on another model, and must enrol again. */
    LOCUTOR_BAD_NAME,
    LOCUTOR_TOO_LITTLE_SPEECH,
    LOCUTOR_OLDER_FORMAT, /* `locutor export` writes the model afresh, with all its speakers. */
    LOCUTOR_NOT_SPEECH,
    LOCUTOR_NEEDS_ENCODER, /* The model has one, and this runtime was built with LOCUTOR_NO_ENCODER. */
    /* Of locutor_audio.h. */
    LOCUTOR_BAD_RATE,
    LOCUTOR_BAD_SAMPLES,
    /* Of locutor_roster.h. */
    LOCUTOR_NO_SUCH_NAME,
    LOCUTOR_NAME_TAKEN,
    LOCUTOR_NOTHING_TO_UNDO,
    LOCUTOR_BAD_GUEST_RATE,
    LOCUTOR_NOT_ENROLLING,
    LOCUTOR_OTHER_VOICE,
    LOCUTOR_SEVERAL_VOICES,
    LOCUTOR_REPEATED,
    LOCUTOR_VOICE_TAKEN,
    LOCUTOR_CONFLICT,
    /* Of large models. */
    LOCUTOR_BAD_EMBEDDING,
    LOCUTOR_NEEDS_EMBEDDING
} locutor_error;

typedef enum { LOCUTOR_MATCH, LOCUTOR_UNKNOWN, LOCUTOR_TOO_SHORT, LOCUTOR_NO_SPEECH } locutor_status;

typedef struct {
    locutor_status status;
    const char *name;       /* UTF-8, inside the speaker's record. NULL unless the status is LOCUTOR_MATCH. */
    int32_t best;           /* The likeliest speaker's place in the list, or -1. */
    int32_t confidence_q15; /* The chance that a match, or "unknown", is right. */
    int32_t frames;         /* The speech heard, in 10 ms. */
    const char *word;       /* UTF-8, inside the model. NULL unless it heard one of the model's words. */
    int32_t word_margin;    /* How surely it was that word; negative without one. */
    int32_t best_q15;       /* The chance that it is the likeliest speaker. */
} locutor_result;

typedef enum { LOCUTOR_NO_EVENT, LOCUTOR_EARLY, LOCUTOR_FINAL } locutor_event_kind;

typedef struct {
    locutor_event_kind kind;
    uint32_t start, end; /* The turn so far, in 10 ms since the last reset. */
    locutor_result result;
} locutor_event;

const char *locutor_error_text(locutor_error error);
const char *locutor_status_text(locutor_status status);

/* The memory that locutor_open needs for this model, or 0 if it is not a valid one. */
size_t locutor_memory_size(const void *model, size_t model_size);

/* Checks the model and starts a recogniser in `memory`, with no speakers. Both must outlive it. The model is
 * aligned to 4 bytes and the memory to 8. `model_size` may exceed the model's, as a flash region's does. */
locutor_error locutor_open(locutor **voice, void *memory, size_t memory_size, const void *model, size_t model_size);

/* Lists up to `room` of the speakers in the model; returns how many it listed. With no list, counts them all. */
size_t locutor_model_speakers(const locutor *voice, const locutor_speaker **list, size_t room);

/* Checks a record that locutor_enroll wrote, at a multiple of 4 bytes. It must outlive its use. */
locutor_error locutor_open_speaker(const locutor *voice, const locutor_speaker **speaker, const void *record,
                                   size_t size);
const char *locutor_speaker_name(const locutor_speaker *speaker);
size_t locutor_speaker_size(const locutor_speaker *speaker);

/* Chooses whom to tell apart: at most 65,535. The list is not copied; call this again whenever it changes. */
void locutor_set_speakers(locutor *voice, const locutor_speaker *const *list, size_t count);

/* The guests, in a million, that may get a name. The model brings a default. */
void locutor_set_guest_rate(locutor *voice, int32_t per_million);

/* Forgets all that it has heard. */
void locutor_reset(locutor *voice);

/* Takes audio in chunks of any size: the answer does not depend on them. */
void locutor_feed(locutor *voice, const int16_t *pcm, size_t count);

/* Takes in the last frames of a recording. More recordings of the same person may follow. */
void locutor_end_utterance(locutor *voice);

/* Judges all that it has heard since the reset. Unless there was no speech, a non-NULL `scores_q8` gets, for
 * each speaker, log2 of their odds against a guest. */
void locutor_identify(locutor *voice, locutor_result *result, int32_t *scores_q8);

/* The frames of speech that would make a good enrolment, beyond those heard and those of `earlier` (or NULL). */
int32_t locutor_frames_wanted(const locutor *voice, const locutor_speaker *earlier);

/* From 0 to 32767: how noisy the room was where they enrolled. Past half, they are named less readily, and
 * enrolling again somewhere quiet would help. */
int32_t locutor_noisiness(const locutor *voice, const locutor_speaker *speaker);

/* The size of a record with this name. */
size_t locutor_record_size(const locutor *voice, const char *name);

/* Writes a speaker from all that it has heard since the reset, added to `earlier` unless that is NULL.
 * `record` is aligned to 4 bytes and apart from `earlier`. A name has 1 to 255 bytes. Success resets the
 * recogniser. */
locutor_error locutor_enroll(locutor *voice, void *record, size_t room, const char *name,
                             const locutor_speaker *earlier);

/* For an endless stream, in place of feed, end_utterance and identify: finds each speaker's turns. Takes audio
 * until it has an event to report, or none is left. Returns the samples that it took; call again with the rest. */
size_t locutor_listen(locutor *voice, const int16_t *pcm, size_t count, locutor_event *event, int32_t *scores_q8);

/* Ends the stream, with a final event if someone was still speaking. */
void locutor_stop_listening(locutor *voice, locutor_event *event, int32_t *scores_q8);

/* A large model also needs the embeddings of a published encoder, which the app runs (see docs/large.md). This is
 * the number of values in one, or 0 for any other model. */
size_t locutor_embedding_size(const locutor *voice);

/* Copies the encoder's output for the audio that is fed next, up to the next such call or the utterance's end. */
locutor_error locutor_set_embedding(locutor *voice, const float *embedding, size_t count);

/* locutor_listen asks this for the embedding of a part of the stream, in 10 ms since the last reset. Unless the turn
 * is `final`, that of most of the part will do. The values are copied at once. NULL means that there are none. */
typedef const float *locutor_embedder(void *context, uint32_t start, uint32_t end, int final);
void locutor_set_embedder(locutor *voice, locutor_embedder *embedder, void *context);

#ifdef __cplusplus
}
#endif

#endif
