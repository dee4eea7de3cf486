/* A model file into a roster's memory, and out again. */
#include <string.h>

#include "model/model_file.h"
#include "people/roster.h"

enum { HEADER_SIZE = 16, SIZE_AT = 8 };

static size_t aligned(size_t size) { return (size + 7) & ~(size_t)7; }

static void seal_file(uint8_t *file, size_t size) {
    uint32_t size_and_crc[] = {(uint32_t)size, lct_crc32(0, file + HEADER_SIZE, size - HEADER_SIZE)};
    memcpy(file + SIZE_AT, size_and_crc, sizeof size_and_crc);
}

/* The sizes that follow from a model. */
typedef struct {
    size_t voice, record, file;
    int32_t people;
} plan;

static locutor_error make_plan(plan *sizes, lct_model *model, const void *file, size_t file_size) {
    locutor_error error = lct_model_read(model, file, file_size);
    if (error != LOCUTOR_OK) return error;
    sizes->voice = aligned(lct_memory_size(model));
    sizes->record = lct_speaker_lay_out(NULL, model, "");
    sizes->file = (size_t)(model->speakers.next - (const uint8_t *)file) + model->speakers.left;
    sizes->people = 0;
    for (lct_reader rest = model->speakers; lct_next_speaker(&rest);) sizes->people++;
    return sizes->people <= LCT_MAX_SPEAKERS ? LOCUTOR_OK : LOCUTOR_DAMAGED;
}

static size_t fixed_size(const plan *sizes) {
    return aligned(sizeof(locutor_roster)) + 3 * sizes->voice + (LCT_SESSION_RECORDS + 2) * sizes->record + sizes->file;
}

/* Enough places for the people in the file, and for as many as the spare memory could hold. */
static int32_t places(const plan *sizes, size_t spare) {
    size_t most = (size_t)sizes->people + spare / sizes->record;
    return most < LCT_MAX_SPEAKERS ? (int32_t)most : LCT_MAX_SPEAKERS;
}

size_t locutor_roster_size(const void *file, size_t file_size, size_t newcomers) {
    plan sizes;
    lct_model model;
    if (make_plan(&sizes, &model, file, file_size) != LOCUTOR_OK) return 0;
    size_t each = lct_largest_person(sizes.record, 1), most = SIZE_MAX / 4 / each;
    /* A change is drafted in the spare memory, and must then fit beside its draft. */
    size_t spare =
        (newcomers < most ? newcomers : most) * each + 2 * lct_largest_person(sizes.record, LCT_UNDO_STEPS + 1);
    return fixed_size(&sizes) + spare + (size_t)places(&sizes, 2 * spare) * sizeof(void *);
}

/* Copies the people's sections, or all the others: those of a later release. Returns their size. */
static size_t copy_sections(uint8_t *to, lct_reader rest, bool of_people) {
    size_t used = 0;
    for (uint32_t tag; rest.left;) {
        const uint8_t *start = rest.next;
        lct_next_section(&rest, &tag);
        bool is_person = tag == LCT_SPEAKER_TAG || tag == LCT_FORMAT_1_SPEAKER_TAG;
        if (of_people ? is_person || (tag == LCT_HISTORY_TAG && used) : !is_person && tag != LCT_HISTORY_TAG) {
            memcpy(to + used, start, (size_t)(rest.next - start));
            used += (size_t)(rest.next - start);
        }
    }
    return used;
}

locutor_error locutor_roster_open(locutor_roster **roster, void *memory, size_t memory_size, const void *file,
                                  size_t file_size) {
    plan sizes;
    lct_model model;
    *roster = NULL;
    if ((uintptr_t)memory % 8) return LOCUTOR_MISALIGNED;
    locutor_error error = make_plan(&sizes, &model, file, file_size);
    if (error != LOCUTOR_OK) return error;
    if (memory_size < fixed_size(&sizes)) return LOCUTOR_NO_ROOM;
    int32_t most = places(&sizes, memory_size - fixed_size(&sizes));
    if (memory_size - fixed_size(&sizes) < (size_t)most * sizeof(void *)) return LOCUTOR_NO_ROOM;

    locutor_roster *opened = memset(memory, 0, sizeof *opened);
    lct_arena arena = {memory, aligned(sizeof *opened)};
    void *voice = lct_alloc(&arena, 1, sizes.voice), *segment_voice = lct_alloc(&arena, 1, sizes.voice);
    opened->voice_copy = lct_alloc(&arena, 1, opened->voice_size = sizes.voice);
    opened->list = lct_alloc(&arena, opened->most = most, sizeof(void *));
    opened->session.records = lct_alloc(&arena, LCT_SESSION_RECORDS, opened->session.record_size = sizes.record);
    opened->added = lct_alloc(&arena, 1, sizes.record);
    opened->result = lct_alloc(&arena, 1, sizes.record);

    /* The base is made a whole model without speakers, which both recognisers then read in place. */
    size_t base_size = sizes.file - model.speakers.left;
    opened->base = memcpy(arena.memory + arena.used, file, base_size);
    base_size += copy_sections(opened->base + base_size, model.speakers, false);
    seal_file(opened->base, base_size);
    error = locutor_open(&opened->voice, voice, sizes.voice, opened->base, base_size);
    if (error == LOCUTOR_OK)
        error = locutor_open(&opened->session.voice, segment_voice, sizes.voice, opened->base, base_size);
    if (error != LOCUTOR_OK) return error;
    opened->session.voice->words = NULL;

    opened->people = opened->base + base_size;
    opened->people_room = (memory_size - arena.used - base_size) & ~(size_t)3;
    opened->people_size = copy_sections(opened->people, model.speakers, true);
    lct_list_people(opened);
    *roster = opened;
    return LOCUTOR_OK;
}

size_t locutor_roster_save(const locutor_roster *roster, void *file, size_t room) {
    size_t size = (size_t)(roster->people - roster->base) + roster->people_size;
    if (size <= room) seal_file(memcpy(file, roster->base, size), size);
    return size;
}
