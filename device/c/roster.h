/* A roster, as it lies at the start of the caller's memory. Its own copy of the model file follows. */
#ifndef LCT_ROSTER_H
#define LCT_ROSTER_H

#include "locutor_roster.h"
#include "names.h"
#include "session.h"

#define LCT_HISTORY_TAG LCT_TAG('H', 'I', 'S', 'T')

/* What the roster knows of a person beyond their record. In the file it follows that record. */
typedef struct {
    int32_t undo_fingerprints; /* How many they had before their last enrolment, or -1 if that cannot be undone. */
    int32_t fingerprint_count;
    const uint32_t *fingerprints;
    const locutor_speaker *before; /* Their record before it, or NULL if they had none. */
} lct_history;

struct locutor_roster {
    locutor *voice;
    size_t voice_size;
    void *voice_copy, *added, *result; /* Room for the voice's memory, and for two records without a name. */
    uint8_t *base, *people;            /* The file up to its first speaker, and the rest. */
    size_t people_size, people_room;
    const locutor_speaker **list;
    int32_t count, most;
    bool enrolling;
    lct_name name; /* Of whoever is enrolling. */
    locutor_resampler resampler;
    lct_session session;
};

/* An empty one for a place that nobody has. */
lct_history lct_history_at(const locutor_roster *roster, int32_t place);

/* The bytes of a person's record and history. */
size_t lct_person_size(const locutor_roster *roster, int32_t place);

/* The most that those can be, from the size of a record without a name. */
size_t lct_largest_person(size_t record_size);

/* Call it after any change to the people's bytes. */
void lct_list_people(locutor_roster *roster);

bool lct_has_room_to_enrol(const locutor_roster *roster, int32_t place);

/* Writes a person at a place, which may be one past the last. The record and the history may lie in the roster. */
locutor_error lct_set_person(locutor_roster *roster, int32_t place, const char *name, const locutor_speaker *record,
                             const lct_history *history);

#endif
