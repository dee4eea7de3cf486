#include "people/history.h"

#include <string.h>

enum { SECTION_START = 8, HISTORY_START = SECTION_START + 12, VERSION_START = SECTION_START + 24 };

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

static const char *fields_of(const locutor_speaker *record) {
    return locutor_speaker_name(record) + padded(record->name_size);
}

static size_t fields_size(const locutor_speaker *record) {
    size_t crc_size = record->tag == LCT_SPEAKER_TAG ? sizeof(uint32_t) : 0;
    return locutor_speaker_size(record) - (size_t)(fields_of(record) - (const char *)record) - crc_size;
}

uint32_t lct_first_id(const locutor_speaker *record, const char *name) {
    return lct_crc32(lct_crc32(0, fields_of(record), fields_size(record)), name, strlen(name));
}

bool lct_same_record(const locutor_speaker *one, const locutor_speaker *other) {
    return fields_size(one) == fields_size(other) && !memcmp(fields_of(one), fields_of(other), fields_size(one));
}

/* NULL if it is empty, or is not whole. */
static const locutor_speaker *read_record(lct_reader *section, const lct_model *model) {
    size_t size = 4 * (size_t)lct_read_number(section, 0, LCT_MAX_RECORD_WORDS);
    const locutor_speaker *record = lct_read_bytes(section, size);
    return section->ok && model && lct_speaker_check(record, size, model) == LOCUTOR_OK ? record : NULL;
}

lct_history lct_read_history(lct_reader person, const lct_model *model) {
    const locutor_speaker *record = lct_next_speaker(&person);
    /* Someone whom no roster has changed is known by their record's last word, which is its CRC. */
    lct_version present = {((const int32_t *)person.next)[-1], LCT_PUT, 0, 0, NULL, NULL};
    lct_reader section = lct_read_section(&person, LCT_HISTORY_TAG);
    int32_t undo_count = lct_read_number(&section, -1, LCT_MAX_FINGERPRINTS);
    int32_t count = lct_read_number(&section, 0, LCT_MAX_FINGERPRINTS);
    lct_history history = {.fingerprints = lct_read_bytes(&section, (size_t)count * sizeof(uint32_t))};
    /* A history without versions holds one step. */
    const locutor_speaker *before = read_record(&section, model);
    if (section.ok && undo_count <= count) {
        if (undo_count >= 0 && before)
            lct_push_version(&history, (lct_version){present.id, LCT_PUT, 0, undo_count, before, NULL});
        present.change = undo_count >= 0 && !before ? LCT_FIRST : LCT_PUT;
        present.fingerprint_count = count;
    }
    for (bool first = true; section.ok && section.left; first = false) {
        lct_reader fields = lct_read_section(&section, LCT_VERSION_TAG);
        lct_version next;
        next.id = lct_read_number(&fields, INT32_MIN, INT32_MAX);
        next.change = lct_read_number(&fields, LCT_FIRST, LCT_PUT_AGAIN);
        next.takes = lct_read_number(&fields, 0, LCT_COUNT_LIMIT);
        next.fingerprint_count = lct_read_number(&fields, 0, count);
        next.record = read_record(&fields, model);
        next.added = read_record(&fields, model);
        if (!fields.ok) break;
        if (first || !present.record) history.count = 0;
        if (!first && present.record) lct_push_version(&history, present);
        present = next;
    }
    present.record = record;
    lct_push_version(&history, present);
    return history;
}

/* Where the next bytes go, if anywhere, and how many came before them. */
typedef struct {
    uint8_t *start;
    size_t size;
} writer;

static void put_bytes(writer *out, const void *bytes, size_t size) {
    if (out->start && size) memcpy(out->start + out->size, bytes, size);
    out->size += size;
}

static void put_word(writer *out, uint32_t word) { put_bytes(out, &word, sizeof word); }

static size_t start_section(writer *out, uint32_t tag) {
    put_word(out, tag), put_word(out, 0);
    return out->size;
}

static void end_section(writer *out, size_t start) {
    put_word(&(writer){out->start, start - sizeof(uint32_t)}, (uint32_t)(out->size - start));
}

/* Under another name, and in today's format. */
static void put_record(writer *out, const locutor_speaker *record, const char *name) {
    size_t start = start_section(out, LCT_SPEAKER_TAG), length = strlen(name);
    put_word(out, record->identity), put_word(out, (uint32_t)length + 1);
    put_bytes(out, name, length), put_bytes(out, &(uint32_t){0}, padded(length + 1) - length);
    put_bytes(out, fields_of(record), fields_size(record));
    put_word(out, 0);
    end_section(out, start);
    if (out->start) lct_speaker_seal(out->start + start - SECTION_START);
}

/* As an array of words. It has no name, so that none lingers after a change of name. */
static void put_old_record(writer *out, const locutor_speaker *record) {
    writer measure = {NULL, 0};
    if (record) put_record(&measure, record, "");
    put_word(out, (uint32_t)measure.size / 4);
    if (record) put_record(out, record, "");
}

size_t lct_write_person(uint8_t *to, const char *name, const lct_history *history) {
    writer out = {to, 0};
    const lct_version *present = lct_present(history);
    put_record(&out, present->record, name);
    size_t start = start_section(&out, LCT_HISTORY_TAG);
    put_word(&out, (uint32_t)-1), put_word(&out, (uint32_t)present->fingerprint_count);
    put_bytes(&out, history->fingerprints, (size_t)present->fingerprint_count * sizeof(uint32_t));
    put_old_record(&out, NULL);
    for (const lct_version *each = history->versions; each <= present; each++) {
        size_t version_start = start_section(&out, LCT_VERSION_TAG);
        put_bytes(&out, (int32_t[]){each->id, each->change, each->takes, each->fingerprint_count}, 4 * sizeof(int32_t));
        put_old_record(&out, each == present ? NULL : each->record);
        put_old_record(&out, each == history->versions ? NULL : each->added);
        end_section(&out, version_start);
    }
    end_section(&out, start);
    return out.size;
}

size_t lct_largest_person(size_t record_size, int versions) {
    size_t history_size = HISTORY_START + LCT_MAX_FINGERPRINTS * sizeof(uint32_t);
    return LCT_MAX_NAME_BYTES + 1 + history_size + (size_t)versions * (VERSION_START + 2 * record_size);
}

void lct_push_version(lct_history *history, lct_version version) {
    if (history->count > LCT_UNDO_STEPS)
        memmove(history->versions, history->versions + 1, (size_t)--history->count * sizeof version);
    history->versions[history->count++] = version;
}

void lct_keep_person(lct_history *history) {
    if (history->versions[0].change == LCT_FIRST) history->versions[0].change = LCT_PUT;
}
