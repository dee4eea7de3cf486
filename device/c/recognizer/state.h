/* A recogniser, as it lies at the start of the caller's memory. Its arrays follow. */
#ifndef LCT_STATE_H
#define LCT_STATE_H

#include "model/model.h"
#include "turns/listener.h"

struct locutor {
    lct_model model;
    const lct_kernels *kernels;
    const locutor_speaker *const *speakers;
    int32_t speaker_count, guests_per_million;
    lct_bands bands;
    lct_features features;
    lct_statistics statistics;
    lct_listener *listener;
    lct_encoder *encoder; /* Or NULL. */
    lct_words *words;     /* Or NULL. */
    int16_t *scratch;     /* While scoring: a value for each codeword, and then the probes' other inputs. */
    int32_t *gains;       /* Likewise, one for each codeword. */
};

/* Takes samples up to the end of the next frame, through every stage. */
lct_frame_kind lct_process_frame(locutor *voice, lct_pcm *pcm);

/* Takes in the frames of the speaker's that are still on their way, and starts afresh in the same room. Words go on. */
void lct_drain(locutor *voice);

/* Forgets the speech that it has heard, but not its words, the room or the frames still on their way. */
void lct_forget(locutor *voice);

size_t lct_memory_size(const lct_model *model);

/* Needs at least one frame. */
bool lct_is_non_speech(locutor *voice);

/* Adds the speech that made a record to what it has heard. */
void lct_recall(locutor *voice, const locutor_speaker *speaker);

/* Whether what it has heard, with any earlier record, is all takes of one phrase, which a guest would say too. */
bool lct_is_phrase(const locutor *voice, const locutor_speaker *earlier, bool are_takes);

/* Writes what it has heard, and uses that up. Needs at least one frame. */
void lct_write_speaker(locutor *voice, void *record, const char *name, bool is_phrase);

/* As locutor_enroll, for a caller who knows whether the speech is takes. */
locutor_error lct_enroll(locutor *voice, void *record, size_t room, const char *name, const locutor_speaker *earlier,
                         bool are_takes);

lct_leaders lct_decide(locutor *voice, int32_t guests_per_million, locutor_result *result, int32_t *scores_q8);

#endif
