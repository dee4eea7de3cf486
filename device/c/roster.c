/* The roster's people: records and their histories, changed in place. */
#include "roster.h"

#include <string.h>

enum { SECTION_START = 8, HISTORY_START = SECTION_START + 12 };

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
        default: return locutor_error_text(error);
    }
}

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

static uint8_t *put_word(uint8_t *to, size_t value) {
    uint32_t word = (uint32_t)value;
    return (uint8_t *)memcpy(to, &word, sizeof word) + sizeof word;
}

/* Writes a record under another name and in today's format, or with no memory just measures it. */
static size_t copy_record(uint8_t *to, const locutor_speaker *record, const char *name) {
    const char *fields = locutor_speaker_name(record) + padded(record->name_size);
    size_t fields_size = locutor_speaker_size(record) - (size_t)(fields - (const char *)record);
    if (record->tag == LCT_SPEAKER_TAG) fields_size -= sizeof(uint32_t);
    size_t name_size = strlen(name) + 1, head_size = sizeof *record + padded(name_size);
    size_t size = head_size + fields_size + sizeof(uint32_t);
    if (!to) return size;
    locutor_speaker *copy = memset(to, 0, head_size);
    *copy = (locutor_speaker){LCT_SPEAKER_TAG, (uint32_t)(size - SECTION_START), record->identity, (uint32_t)name_size};
    memcpy(copy + 1, name, name_size);
    memcpy(to + head_size, fields, fields_size);
    lct_speaker_seal(to);
    return size;
}

/* Likewise. The record from before has no name, so that none lingers after a change of name. */
static size_t write_history(uint8_t *to, const lct_history *history) {
    if (history->undo_fingerprints < 0 && !history->fingerprint_count) return 0;
    size_t fingerprints_size = (size_t)history->fingerprint_count * sizeof(uint32_t);
    size_t before_size = history->before ? copy_record(NULL, history->before, "") : 0;
    size_t size = HISTORY_START + fingerprints_size + before_size;
    if (!to) return size;
    to = put_word(put_word(to, LCT_HISTORY_TAG), size - SECTION_START);
    to = put_word(put_word(to, (size_t)history->undo_fingerprints), (size_t)history->fingerprint_count);
    if (fingerprints_size) memcpy(to, history->fingerprints, fingerprints_size);
    to = put_word(to + fingerprints_size, before_size / 4);
    if (history->before) copy_record(to, history->before, "");
    return size;
}

size_t lct_person_size(const locutor_roster *roster, int32_t place) {
    const uint8_t *end = roster->people + roster->people_size;
    if (place + 1 < roster->count) end = (const uint8_t *)roster->list[place + 1];
    return (size_t)(end - (const uint8_t *)roster->list[place]);
}

lct_history lct_history_at(const locutor_roster *roster, int32_t place) {
    lct_history none = {-1, 0, NULL, NULL}, history;
    if (place < 0 || place >= roster->count) return none;
    lct_reader person = {(const void *)roster->list[place], lct_person_size(roster, place), true};
    lct_reader section = lct_read_section(&person, LCT_HISTORY_TAG);
    history.undo_fingerprints = lct_read_number(&section, -1, LCT_MAX_FINGERPRINTS);
    history.fingerprint_count = lct_read_number(&section, 0, LCT_MAX_FINGERPRINTS);
    history.fingerprints = lct_read_bytes(&section, (size_t)history.fingerprint_count * sizeof(uint32_t));
    size_t before_size = 4 * (size_t)lct_read_number(&section, 0, LCT_MAX_RECORD_WORDS);
    history.before = before_size ? lct_read_bytes(&section, before_size) : NULL;
    if (!section.ok || history.undo_fingerprints > history.fingerprint_count) return none;
    bool whole = !before_size || lct_speaker_check(history.before, before_size, &roster->voice->model) == LOCUTOR_OK;
    return whole ? history : none;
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

size_t lct_largest_person(size_t record_size) {
    return 2 * record_size + LCT_MAX_NAME_BYTES + 1 + HISTORY_START + LCT_MAX_FINGERPRINTS * sizeof(uint32_t);
}

bool lct_has_room_to_enrol(const locutor_roster *roster, int32_t place) {
    return has_room(roster, place, lct_largest_person(roster->session.record_size));
}

locutor_error lct_set_person(locutor_roster *roster, int32_t place, const char *name, const locutor_speaker *record,
                             const lct_history *history) {
    size_t size = copy_record(NULL, record, name) + write_history(NULL, history);
    if (!has_room(roster, place, size)) return LOCUTOR_NO_ROOM;
    uint8_t *draft = roster->people + roster->people_room - size;
    write_history(draft + copy_record(draft, record, name), history);
    splice(roster, place, size);
    return LOCUTOR_OK;
}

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

locutor_error locutor_roster_person(const locutor_roster *roster, int32_t place, locutor_person *person) {
    if (place < 0 || place >= roster->count) return LOCUTOR_NO_SUCH_NAME;
    const locutor_speaker *record = roster->list[place];
    *person =
        (locutor_person){locutor_speaker_name(record), lct_speaker_view(record, &roster->voice->model).numbers->frames,
                         lct_history_at(roster, place).undo_fingerprints >= 0, record, locutor_speaker_size(record)};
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
    splice(roster, place, 0);
    return LOCUTOR_OK;
}

locutor_error locutor_roster_undo(locutor_roster *roster, const char *name) {
    int32_t place = locutor_roster_find(roster, name);
    if (place < 0) return LOCUTOR_NO_SUCH_NAME;
    lct_history now = lct_history_at(roster, place), then = {-1, now.undo_fingerprints, now.fingerprints, NULL};
    if (now.undo_fingerprints < 0) return LOCUTOR_NOTHING_TO_UNDO;
    if (!now.before) return locutor_roster_remove(roster, name);
    return lct_set_person(roster, place, locutor_speaker_name(roster->list[place]), now.before, &then);
}

locutor_error locutor_roster_rename(locutor_roster *roster, const char *name, const char *new_name) {
    lct_name trimmed;
    int32_t place = locutor_roster_find(roster, name);
    if (place < 0) return LOCUTOR_NO_SUCH_NAME;
    if (!lct_trim_name(trimmed, new_name)) return LOCUTOR_BAD_NAME;
    int32_t namesake = locutor_roster_find(roster, trimmed);
    if (namesake >= 0 && namesake != place) return LOCUTOR_NAME_TAKEN;
    lct_history history = lct_history_at(roster, place);
    return lct_set_person(roster, place, trimmed, roster->list[place], &history);
}
