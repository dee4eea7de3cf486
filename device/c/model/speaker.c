#include "model/speaker.h"

#include <string.h>

const char *locutor_speaker_name(const locutor_speaker *speaker) { return (const char *)(speaker + 1); }

size_t locutor_speaker_size(const locutor_speaker *speaker) {
    return offsetof(locutor_speaker, identity) + speaker->size;
}

enum { TABLE, SLOPES, LENGTHS, NUISANCE, ARRAYS };

static int array_length(const lct_model *model, int array) {
    int codewords = model->tables.codewords, width = model->tables.width;
    const int lengths[ARRAYS] = {codewords, codewords * width, width ? codewords : 0, model->slopes.nuisance};
    return lengths[array];
}

static size_t item_size(int array) { return array == NUISANCE ? sizeof(int16_t) : 1; }

static size_t padded(size_t size) { return (size + 3) & ~(size_t)3; }

static bool is_speaker(uint32_t tag) { return tag == LCT_SPEAKER_TAG || tag == LCT_FORMAT_1_SPEAKER_TAG; }

const locutor_speaker *lct_next_speaker(lct_reader *sections) {
    for (uint32_t tag;;) {
        const void *start = sections->next;
        if (!lct_next_section(sections, &tag).ok) return NULL;
        if (is_speaker(tag)) return start;
    }
}

static size_t words_before_crc(const void *record) { return locutor_speaker_size(record) / 4 - 1; }

static uint32_t crc_of(const void *record) { return lct_crc32(0, record, 4 * words_before_crc(record)); }

void lct_speaker_seal(void *record) { ((uint32_t *)record)[words_before_crc(record)] = crc_of(record); }

locutor_error lct_speaker_check(const void *record, size_t room, const lct_model *model) {
    uint32_t tag;
    lct_reader reader = {record, room, true}, section = lct_next_section(&reader, &tag);
    if (!section.ok || !section.left || !is_speaker(tag)) return LOCUTOR_DAMAGED;
    if (tag == LCT_SPEAKER_TAG) {
        if (((const uint32_t *)record)[words_before_crc(record)] != crc_of(record)) return LOCUTOR_DAMAGED;
        section.left -= sizeof(uint32_t);
    }
    const uint32_t *identity = lct_read_bytes(&section, sizeof *identity);
    int32_t name_size = lct_read_number(&section, 1, LCT_MAX_NAME_BYTES + 1);
    const char *name = lct_read_bytes(&section, (size_t)name_size);
    if (!section.ok || name[name_size - 1] != 0) return LOCUTOR_DAMAGED;
    if (*identity != model->identity) return LOCUTOR_OTHER_MODEL;

    lct_read_number(&section, 1, LCT_COUNT_LIMIT);
    lct_read_number(&section, 0, LCT_MAX_SLOPE_UNIT);
    lct_read_number(&section, 0, INT16_MAX);
    lct_read_number(&section, INT16_MIN, INT16_MAX);
    lct_read_bytes(&section, 2 * sizeof(int32_t));
    for (int array = 0; array < ARRAYS; array++)
        lct_read_vector(&section, array_length(model, array), item_size(array));
    if (lct_dimensions(model)) lct_read_vector(&section, lct_dimensions(model), sizeof(int16_t));
    return section.ok ? LOCUTOR_OK : LOCUTOR_DAMAGED;
}

lct_speaker lct_speaker_view(const locutor_speaker *record, const lct_model *model) {
    const lct_speaker_numbers *numbers = (const void *)(locutor_speaker_name(record) + padded(record->name_size));
    const uint8_t *next = (const void *)(numbers + 1);
    const void *arrays[ARRAYS];
    for (int array = 0; array < ARRAYS; array++) {
        arrays[array] = next += sizeof(int32_t);
        next += array_length(model, array); /* All but the last are whole words of single bytes. */
    }
    return (lct_speaker){numbers, arrays[TABLE], arrays[SLOPES], arrays[LENGTHS], arrays[NUISANCE]};
}

size_t lct_speaker_lay_out(void *memory, const lct_model *model, const char *name) {
    size_t name_size = strlen(name) + 1;
    lct_arena arena = {memory, sizeof(locutor_speaker) + padded(name_size) + sizeof(lct_speaker_numbers)};
    for (int array = 0; array < ARRAYS; array++) {
        int32_t *length = lct_alloc(&arena, 1, sizeof *length);
        if (length) *length = array_length(model, array);
        lct_alloc(&arena, array_length(model, array), item_size(array));
    }
    if (lct_dimensions(model)) {
        int32_t *length = lct_alloc(&arena, 1, sizeof *length);
        if (length) *length = lct_dimensions(model);
        lct_alloc(&arena, lct_dimensions(model), sizeof(int16_t));
    }
    lct_alloc(&arena, 1, sizeof(uint32_t)); /* The CRC. */
    if (memory) {
        locutor_speaker *head = memory;
        uint32_t size = (uint32_t)(arena.used - offsetof(locutor_speaker, identity));
        *head = (locutor_speaker){LCT_SPEAKER_TAG, size, model->identity, (uint32_t)name_size};
        memcpy(head + 1, name, name_size);
    }
    return arena.used;
}
