/* Optional: all that a board does with its people. It names them, and enrols and forgets them in the flash store.
 *
 * A name that it knows, in any case and spacing, gets more speech. It refuses too little speech, music and noise,
 * and another voice than the name has. Every outcome comes through a callback, before the call returns. */
#ifndef LOCUTOR_HOME_H
#define LOCUTOR_HOME_H

#include "locutor_store.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LOCUTOR_HOME_SPEAKERS 64
#define LOCUTOR_HOME_TAKES 5

typedef struct locutor_home locutor_home;

/* Each callback gets the flash's context, and must not call the home. */
typedef struct {
    locutor_flash flash;
    uint32_t sector_size;
    const uint8_t *mapped; /* Where the two banks appear in memory. */
    void (*heard)(void *context, const locutor_result *result);
    void (*took)(void *context, const char *name, int32_t takes); /* An enrolment's progress. */
    void (*report)(void *context, const char *name, const char *outcome);
    void (*must_enrol)(void *context, const char *name); /* As in locutor_store_speakers. */
} locutor_board;

size_t locutor_home_size(const locutor *voice);

/* Takes over `voice`, and that much memory, aligned to 8. NULL if the store cannot be opened. */
locutor_home *locutor_home_open(void *memory, locutor *voice, const locutor_board *board);

/* For an endless stream: names each turn, or enrols. An enrolment ends when it has enough speech, or 4 s after its
 * speaker stops, so a few takes of a phrase will do. It waits 15 s while it has too little. */
void locutor_home_listen(locutor_home *home, const int16_t *pcm, size_t count);

/* For one whole phrase, such as a wake word: names its speaker, or enrols it as one of LOCUTOR_HOME_TAKES. */
void locutor_home_take(locutor_home *home, const int16_t *pcm, size_t count);

/* Starts to enrol the audio that follows. This and locutor_home_forget drop any enrolment that is under way. */
void locutor_home_enroll(locutor_home *home, const char *name);
bool locutor_home_is_enrolling(const locutor_home *home);

/* Ends any enrolment now, with the speech that it has. */
void locutor_home_finish(locutor_home *home);

void locutor_home_forget(locutor_home *home, const char *name);

#ifdef __cplusplus
}
#endif

#endif
