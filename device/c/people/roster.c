/* The roster's people: records and their histories, changed in place. */
#include "people/roster.h"

#include <string.h>

#include "base/fixed.h"

const char *locutor_roster_error_text(locutor_error error) {
    switch (error) {
        case LOCUTOR_BAD_NAME: return "a name is 1 to 255 bytes of UTF-8, without control characters";
        case LOCUTOR_NO_SUCH_NAME: return "nobody of that name is enrolled";
        case LOCUTOR_NAME_TAKEN: return "someone of that name is enrolled";
        case LOCUTOR_NOTHING_TO_UNDO: return "there is no enrolment to undo";
        case LOCUTOR_BAD_GUEST_RATE: return "a guest rate is 1 to 1000000 in a million";
        case LOCUTOR_NOT_ENROLLING: return "no enrolment is under way";
        case LOCUTOR_OTHER_VOICE: return "this does not sound like the person of that name";
        case LOCUTOR_SEVERAL_VOICES: return "more than one person seems to speak";
        case LOCUTOR_REPEATED: return "this audio is enrolled already";
        case LOCUTOR_VOICE_TAKEN: return "this voice is enrolled already, under another name";
        case LOCUTOR_CONFLICT: return "another program has changed this person too";
        default: return locutor_error_text(error);
    }
}

size_t lct_person_size(const locutor_roster *roster, int32_t place) {
    const uint8_t *end = roster->people + roster->people_size;
    if (place + 1 < roster->count) end = (const uint8_t *)roster->list[place + 1];
    return (size_t)(end - (const uint8_t *)roster->list[place]);
}

static lct_history read_history(const locutor_roster *roster, int32_t place, const lct_model *model) {
    return lct_read_history((lct_reader){(const void *)roster->list[place], lct_person_size(roster, place), true},
                            model);
}

lct_history lct_history_at(const locutor_roster *roster, int32_t place) {
    return place < roster->count ? read_history(roster, place, &roster->voice->model) : (lct_history){0};
}

int32_t lct_id_at(const locutor_roster *roster, int32_t place) {
    lct_history history = read_history(roster, place, NULL);
    return lct_present(&history)->id;
}

int32_t lct_find_id(const locutor_roster *roster, int32_t id, int32_t hint) {
    for (int32_t step = 0; step < roster->count; step++) {
        if (lct_id_at(roster, (hint + step) % roster->count) == id) return (hint + step) % roster->count;
    }
    return -1;
}

void locutor_roster_reset(locutor_roster *roster) {
    locutor_reset(roster->voice);
    locutor_resampler_reset(&roster->resampler);
    roster->enrolling = false;
}

void lct_list_people(locutor_roster *roster) {
    lct_reader rest = {roster->people, roster->people_size, true};
    roster->count = 0;
    for (const locutor_speaker *record; (record = lct_next_speaker(&rest)) != NULL;)
        roster->list[roster->count++] = record;
    locutor_set_speakers(roster->voice, roster->list, (size_t)roster->count);
    if (roster->enrolling) locutor_roster_reset(roster);
}

/* Gives a place `size` bytes from the end of the room. */
static void splice(locutor_roster *roster, int32_t place, size_t size) {
    uint8_t *end = roster->people + roster->people_size, *draft = roster->people + roster->people_room - size;
    uint8_t *start = place < roster->count ? (uint8_t *)roster->list[place] : end;
    size_t old_size = place < roster->count ? lct_person_size(roster, place) : 0;
    memmove(start + size, start + old_size, (size_t)(end - start) - old_size);
    memcpy(start, draft, size);
    roster->people_size = roster->people_size + size - old_size;
    lct_list_people(roster);
}

static bool has_room(const locutor_roster *roster, int32_t place, size_t size) {
    return place < roster->most && 2 * size <= roster->people_room - roster->people_size;
}

bool lct_has_room_to_enrol(const locutor_roster *roster, int32_t place) {
    return has_room(roster, place,
                    lct_largest_person(roster->session.record_size,
                                       lct_min(lct_history_at(roster, place).count, LCT_UNDO_STEPS) + 1));
}

locutor_error lct_set_person(locutor_roster *roster, int32_t place, const char *name, const lct_history *history) {
    size_t size = lct_write_person(NULL, name, history);
    if (!has_room(roster, place, size)) return LOCUTOR_NO_ROOM;
    lct_write_person(roster->people + roster->people_room - size, name, history);
    splice(roster, place, size);
    return LOCUTOR_OK;
}

void lct_remove_person(locutor_roster *roster, int32_t place) { splice(roster, place, 0); }

int32_t locutor_roster_count(const locutor_roster *roster) { return roster->count; }

/* An older file may hold both "Al" and "al", so the very spelling comes first. */
int32_t locutor_roster_find(const locutor_roster *roster, const char *name) {
    for (int32_t place = 0; place < roster->count; place++) {
        if (strcmp(locutor_speaker_name(roster->list[place]), name) == 0) return place;
    }
    for (int32_t place = 0; place < roster->count; place++) {
        if (lct_same_name(locutor_speaker_name(roster->list[place]), name)) return place;
    }
    return -1;
}

static bool can_undo(const lct_history *history) {
    return history->count > 1 || history->versions[0].change == LCT_FIRST;
}

locutor_error locutor_roster_person(const locutor_roster *roster, int32_t place, locutor_person *person) {
    if (place < 0 || place >= roster->count) return LOCUTOR_NO_SUCH_NAME;
    const locutor_speaker *record = roster->list[place];
    lct_history history = lct_history_at(roster, place);
    int32_t frames = lct_speaker_frames(record, &roster->voice->model), id = lct_present(&history)->id;
    *person = (locutor_person){locutor_speaker_name(record), frames, can_undo(&history), record,
                               locutor_speaker_size(record), id};
    return LOCUTOR_OK;
}

int32_t locutor_roster_guest_rate(const locutor_roster *roster) { return roster->voice->guests_per_million; }

locutor_error locutor_roster_set_guest_rate(locutor_roster *roster, int32_t per_million) {
    if (per_million < 1 || per_million > LCT_MILLION) return LOCUTOR_BAD_GUEST_RATE;
    ((lct_rule *)roster->voice->model.rule)->guests_per_million = per_million; /* The base is ours to write. */
    locutor_set_guest_rate(roster->voice, per_million);
    return LOCUTOR_OK;
}

locutor_error locutor_roster_remove(locutor_roster *roster, const char *name) {
    int32_t place = locutor_roster_find(roster, name);
    if (place < 0) return LOCUTOR_NO_SUCH_NAME;
    lct_remove_person(roster, place);
    return LOCUTOR_OK;
}

locutor_error locutor_roster_undo(locutor_roster *roster, const char *name) {
    int32_t place = locutor_roster_find(roster, name);
    if (place < 0) return LOCUTOR_NO_SUCH_NAME;
    lct_history history = lct_history_at(roster, place);
    if (!can_undo(&history)) return LOCUTOR_NOTHING_TO_UNDO;
    if (--history.count == 0) return locutor_roster_remove(roster, name);
    return lct_set_person(roster, place, locutor_speaker_name(roster->list[place]), &history);
}

locutor_error locutor_roster_rename(locutor_roster *roster, const char *name, const char *new_name) {
    lct_name trimmed;
    int32_t place = locutor_roster_find(roster, name);
    if (place < 0) return LOCUTOR_NO_SUCH_NAME;
    if (!lct_trim_name(trimmed, new_name)) return LOCUTOR_BAD_NAME;
    int32_t namesake = locutor_roster_find(roster, trimmed);
    if (namesake >= 0 && namesake != place) return LOCUTOR_NAME_TAKEN;
    lct_history history = lct_history_at(roster, place);
    lct_keep_person(&history);
    return lct_set_person(roster, place, trimmed, &history);
}
