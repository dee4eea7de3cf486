/* Optional: all that an app does with a model's people, for devices with a megabyte of RAM. It keeps them by name,
 * catches mistakes in an enrolment, takes any audio of locutor_audio.h, and writes the model file.
 *
 *     locutor_roster_open(&home, memory, locutor_roster_size(file, size, 8), file, size);
 *     locutor_roster_begin_enrolment(home, "alice", 0);
 *     locutor_roster_feed(home, &audio);                   as often as audio arrives
 *     locutor_roster_enroll(home, &enrolment);
 *     locutor_roster_feed(home, &audio);
 *     locutor_roster_identify(home, &result, NULL);
 *     locutor_roster_save(home, file, room);
 *
 * A roster serves one thread at a time. A refused call changes nobody. A change to the people ends any enrolment
 * under way, and the life of every name and record that the roster has handed out.
 *
 * A name is UTF-8 in Unicode's NFC form: up to 255 bytes, without control characters. Its case and spacing are
 * kept, but for blanks at its ends, and do not tell people apart. */
#ifndef LOCUTOR_ROSTER_H
#define LOCUTOR_ROSTER_H

#include "locutor_audio.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct locutor_roster locutor_roster;

typedef struct {
    const char *name;
    int32_t frames; /* Of speech, in 10 ms. */
    int32_t can_undo;
    const void *record; /* All that locutor_roster_put needs to bring them into another roster. */
    size_t record_size;
    int32_t id; /* Stays through renaming, enrolling and saving. Another voice under their name has another. */
} locutor_person;

typedef enum {
    LOCUTOR_WANTS_SPEECH = 1,
    LOCUTOR_NOISY_ROOM = 2,
    LOCUTOR_NARROW_BAND = 4,
    LOCUTOR_SOUNDS_LIKE_ANOTHER = 8,
    LOCUTOR_LEFT_OUT_VOICE = 16,
    LOCUTOR_LEFT_OUT_NOISE = 32,
    LOCUTOR_LEFT_OUT_REPEAT = 64,
    LOCUTOR_WANTS_TAKES = 128, /* In place of LOCUTOR_WANTS_SPEECH, where one phrase was said several times. */
    LOCUTOR_CLIPPED = 256
} locutor_advice;

/* A refusal fills in the frames too, to say what it heard. */
typedef struct {
    int32_t place;      /* The person's. */
    int32_t similar_to; /* That of someone else for whom this speech would have been taken, or -1. */
    uint32_t advice;    /* Any number of locutor_advice. */
    int32_t added_frames, wanted_frames;
    int32_t other_frames, noise_frames, repeated_frames; /* Left out. */
    const locutor_speaker *added; /* A record of the new speech alone, to join to another copy of the person. */
    int32_t wanted_takes;         /* `wanted_frames`, in takes of the phrase. 0 for free speech. */
} locutor_enrolment;

enum {
    LOCUTOR_FORCE = 1, /* Takes all the audio. In `put`, replaces anyone of that name, and takes any voice. */
    LOCUTOR_JOIN = 2   /* In `put`, adds the record's speech to anyone of that name, as an enrolment would. */
};

/* As locutor_error_text, for the roster's own errors too. */
const char *locutor_roster_error_text(locutor_error error);

/* The memory for a model file with at least this many more people, or 0 if the file is not valid. When a call
 * finds no room, save the roster and open the file in more. */
size_t locutor_roster_size(const void *file, size_t file_size, size_t newcomers);

/* Copies the file, which is aligned to 4 bytes, into `memory`, which is aligned to 8. */
locutor_error locutor_roster_open(locutor_roster **roster, void *memory, size_t memory_size, const void *file,
                                  size_t file_size);

/* Returns the size of the model file, and writes it if `room` is enough. */
size_t locutor_roster_save(const locutor_roster *roster, void *file, size_t room);

/* For a file that another program has saved meanwhile. `theirs` is opened from that file, and gets the changes that
 * led from `origin` to `ours`. With a NULL `origin`, all our people are new to it. Where both cannot stand, it gives
 * LOCUTOR_CONFLICT and the person's name. After any refusal, `theirs` is half changed: discard it. */
locutor_error locutor_roster_merge(locutor_roster *theirs, const locutor_roster *origin, const locutor_roster *ours,
                                   const char **name);

/* People have the places 0 to count - 1, which are also those of their scores. Nobody has -1. */
int32_t locutor_roster_count(const locutor_roster *roster);
int32_t locutor_roster_find(const locutor_roster *roster, const char *name);
locutor_error locutor_roster_person(const locutor_roster *roster, int32_t place, locutor_person *person);

/* The guests, in a million, that may get a name. It is saved. */
int32_t locutor_roster_guest_rate(const locutor_roster *roster);
locutor_error locutor_roster_set_guest_rate(locutor_roster *roster, int32_t per_million);

/* Takes back a person's last enrolment or `put`, up to 8 times. If that was their first, they are removed, unless
 * they have been renamed since. */
locutor_error locutor_roster_undo(locutor_roster *roster, const char *name);
locutor_error locutor_roster_rename(locutor_roster *roster, const char *name, const char *new_name);
locutor_error locutor_roster_remove(locutor_roster *roster, const char *name);

/* Copies in a record, aligned to 4 bytes, from a model on the same base. A NULL name keeps the record's own.
 * It refuses a voice that the roster has under another name. */
locutor_error locutor_roster_put(locutor_roster *roster, const void *record, size_t size, const char *name, int flags);

/* Forgets all that it has heard, and any enrolment under way. So does audio that `feed` refuses. */
void locutor_roster_reset(locutor_roster *roster);
locutor_error locutor_roster_feed(locutor_roster *roster, const locutor_audio *audio);

/* As locutor_set_embedding. On a large model, `feed` refuses speech without one, and `listen` refuses all audio. */
locutor_error locutor_roster_set_embedding(locutor_roster *roster, const float *embedding, size_t count);

/* Marks the end of one recording, where more of the same person follow. */
void locutor_roster_end_utterance(locutor_roster *roster);

/* These judge all that it has heard, as locutor_identify does, and reset it. `verify` matches only this person. */
void locutor_roster_identify(locutor_roster *roster, locutor_result *result, int32_t *scores_q8);
locutor_error locutor_roster_verify(locutor_roster *roster, const char *name, locutor_result *result,
                                    int32_t *scores_q8);

/* As locutor_listen. Call it with the same `audio` until the event is LOCUTOR_NO_EVENT. After audio that it
 * refuses, the stream and its clock go on from where it stopped. */
locutor_error locutor_roster_listen(locutor_roster *roster, locutor_audio *audio, locutor_event *event,
                                    int32_t *scores_q8);
void locutor_roster_stop_listening(locutor_roster *roster, locutor_event *event, int32_t *scores_q8);

/* Resets it, and takes what is fed next as this person's speech, whether they are new or known. */
locutor_error locutor_roster_begin_enrolment(locutor_roster *roster, const char *name, int flags);

/* The further speech that would make this enrolment a good one. */
int32_t locutor_roster_frames_wanted(const locutor_roster *roster);

/* Ends the enrolment: keeps the one voice and leaves the rest out, or refuses. Either way it resets the roster. */
locutor_error locutor_roster_enroll(locutor_roster *roster, locutor_enrolment *enrolment);

#ifdef __cplusplus
}
#endif

#endif
