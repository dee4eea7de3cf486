/* A roster, as it lies at the start of the caller's memory. Its own copy of the model file follows. */
#ifndef LCT_ROSTER_H
#define LCT_ROSTER_H

#include "include/locutor_roster.h"
#include "people/history.h"
#include "people/names.h"
#include "people/session.h"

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
int32_t lct_id_at(const locutor_roster *roster, int32_t place);

/* The place of whoever has this id, or -1. The search starts at `hint`. */
int32_t lct_find_id(const locutor_roster *roster, int32_t id, int32_t hint);

/* The bytes of a person's record and history. */
size_t lct_person_size(const locutor_roster *roster, int32_t place);

/* Call it after any change to the people's bytes. */
void lct_list_people(locutor_roster *roster);

bool lct_has_room_to_enrol(const locutor_roster *roster, int32_t place);

/* Writes a person at a place, which may be one past the last. The name and the history may lie in the roster. */
locutor_error lct_set_person(locutor_roster *roster, int32_t place, const char *name, const lct_history *history);
void lct_remove_person(locutor_roster *roster, int32_t place);

/* Adds speech to a person: `addition.added`, of which `takes` counts the takes. Ends any enrolment under way. */
locutor_error lct_add_record(locutor_roster *roster, int32_t place, lct_version addition, const uint32_t *fingerprints);

#endif
