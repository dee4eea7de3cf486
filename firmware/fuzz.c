/* A libFuzzer target. An input is a model, then PCM. Its checksums are made right, so that damage gets past
 * them. */
#include <stdlib.h>
#include <string.h>

#include "locutor_store.h"
#include "model/model_file.h"
#include "people/roster.h"

enum { MODEL_HEADER = 4, ROOM = 4, BANK = 8192, SAMPLES = 8000, ROSTER_STEPS = 10 };

/* A heap block of just this size, so that the sanitiser sees any read past it. */
static void *copy_of(const void *bytes, size_t size) { return memcpy(malloc(size), bytes, size); }

/* Returns where the speakers start, in words. */
static size_t repair(uint32_t *model, size_t words) {
    size_t speakers = words;
    uint32_t crc, identity;
    lct_reader sections = {(const uint8_t *)(model + MODEL_HEADER), 4 * (words - MODEL_HEADER), true};
    lct_checksums(sections, &crc, &identity);
    for (locutor_speaker *record; (record = (locutor_speaker *)lct_next_speaker(&sections)) != NULL;) {
        if (record->size) record->identity = identity;
        if (record->tag == LCT_SPEAKER_TAG) lct_speaker_seal(record);
        if (speakers == words) speakers = (size_t)((uint32_t *)record - model);
    }
    model[3] = lct_crc32(0, model + MODEL_HEADER, 4 * (words - MODEL_HEADER));
    return speakers;
}

static bool read_flash(void *flash, uint32_t offset, void *data, uint32_t size) {
    return memcpy(data, (uint8_t *)flash + offset, size);
}

static bool program(void *flash, uint32_t offset, const void *data, uint32_t size) {
    return memcpy((uint8_t *)flash + offset, data, size);
}

static bool erase(void *flash, uint32_t offset, uint32_t size) { return memset((uint8_t *)flash + offset, 255, size); }

/* The model's speakers, damaged or not, as a valid bank. */
static void use_store(const locutor *voice, const uint32_t *records, size_t words) {
    if (4 * words + 16 > BANK) return;
    uint32_t *bank = calloc(2, BANK);
    bank[0] = LCT_TAG(0x89, 'L', 'C', 'S'), bank[1] = 1, bank[2] = (uint32_t)(4 * words);
    memcpy(bank + 3, records, 4 * words);
    bank[3 + words] = lct_crc32(0, bank, 12 + 4 * words);

    locutor_flash flash = {read_flash, program, erase, bank, BANK};
    locutor_store store;
    if (locutor_store_open(&store, &flash) != LOCUTOR_STORE_OK || store.size != 4 * words) abort();
    if (voice) {
        const locutor_speaker *list[ROOM];
        size_t count = ROOM;
        void *copy = copy_of(bank + 3, store.size);
        locutor_store_speakers(&store, copy, voice, list, &count, NULL);
        if (count) locutor_store_put(&store, list[0]);
        free(copy);
    }
    locutor_store_remove(&store, "bob");
    if (words > 1) { /* The last record's end says where the bank decays, and how. */
        bank[(store.offset - 12) / 4 + records[words - 1] % (store.size / 4 + 4)] ^= records[words - 2];
        if (locutor_store_repair(&store) != LOCUTOR_STORE_OK && store.size < BANK / 2) abort();
    }
    free(bank);
}

/* Makes every call, and returns a checksum of the answers. */
static uint32_t use(locutor *voice, const int16_t *pcm) {
    const locutor_speaker *list[ROOM + 1];
    int32_t scores[ROOM + 1] = {0};
    size_t count = locutor_model_speakers(voice, list, ROOM), size = locutor_record_size(voice, "new");
    locutor_set_speakers(voice, list, count);
    locutor_feed(voice, pcm, SAMPLES);
    locutor_end_utterance(voice);
    locutor_event event;
    locutor_identify(voice, &event.result, scores);
    uint32_t crc = lct_crc32((uint32_t)event.result.word_margin, scores, sizeof scores);

    void *record = malloc(size);
    const locutor_speaker *earlier = count % 2 ? list[0] : NULL;
    locutor_frames_wanted(voice, earlier);
    if (locutor_enroll(voice, record, size, "new", earlier) == LOCUTOR_OK) {
        if (locutor_open_speaker(voice, list + count++, record, size) != LOCUTOR_OK) abort();
        locutor_set_speakers(voice, list, count);
        crc = lct_crc32(crc, record, size);
    }
    for (size_t taken = 0; taken < SAMPLES;)
        taken += locutor_listen(voice, pcm + taken, SAMPLES - taken, &event, scores);
    locutor_stop_listening(voice, &event, scores);
    free(record);
    return lct_crc32(crc, scores, sizeof scores);
}

/* Takes its calls and names from the samples. Whatever it saves must open again. */
static void use_roster(const void *model, size_t size, const int16_t *pcm) {
    static const int32_t rates[] = {16000, 16000, 8000, 8001, 44100, 96000, 7999, 16000};
    size_t room = locutor_roster_size(model, size, 0);
    void *memory = malloc(room);
    locutor_roster *roster;
    if (locutor_roster_open(&roster, memory, room, model, size) != LOCUTOR_OK) abort();
    for (int step = 0; step < ROSTER_STEPS; step++) {
        const int16_t *chosen = pcm + SAMPLES / 2 + 8 * step;
        uint32_t pick = lct_crc32((uint32_t)step, chosen, 16), flags = pick >> 8 & 3;
        char bytes[9] = {0};
        locutor_person person = {"", 0, 0, model, size};
        locutor_roster_person(roster, (int32_t)(pick >> 10 & 1), &person);
        const char *names[] = {"bob", "B\xc3\x93 ", person.name, memcpy(bytes, chosen, 8)},
                   *name = names[pick >> 11 & 3];
        float *floats = copy_of(pcm, SAMPLES * sizeof *pcm);
        locutor_audio audio = {pcm, SAMPLES, rates[pick >> 13 & 7], LOCUTOR_INT16};
        if ((pick >> 16 & 7) == 0) audio = (locutor_audio){floats, SAMPLES / 2, audio.rate, LOCUTOR_FLOAT32};
        locutor_enrolment enrolment;
        locutor_event event;
        switch (pick % 8) {
            case 0: locutor_roster_undo(roster, name); break;
            case 1: locutor_roster_rename(roster, name, names[pick >> 19 & 3]); break;
            case 2: locutor_roster_remove(roster, name); break;
            case 3: locutor_roster_put(roster, person.record, person.record_size, name, (int)flags); break;
            case 4:
                while (locutor_roster_listen(roster, &audio, &event, NULL) == LOCUTOR_OK && event.kind) continue;
                locutor_roster_verify(roster, name, &event.result, NULL);
                break;
            default:
                locutor_roster_begin_enrolment(roster, name, flags == 3);
                /* Each utterance is a segment. Other rates make other voices, and no repeats. */
                for (uint32_t left = pick >> 28; left--; audio.rate += left % 2 ? 4001 : -3000) {
                    locutor_roster_feed(roster, &audio);
                    locutor_roster_end_utterance(roster);
                }
                locutor_roster_enroll(roster, &enrolment);
        }
        free(floats);
    }
    size_t file_size = locutor_roster_save(roster, NULL, 0);
    void *file = malloc(file_size);
    locutor_roster_save(roster, file, file_size);
    memory = realloc(memory, room = locutor_roster_size(file, file_size, 0));
    if (!room || locutor_roster_open(&roster, memory, room, file, file_size) != LOCUTOR_OK) abort();
    free(file);
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t input_size) {
    uint32_t size = 0;
    if (input_size >= 12) memcpy(&size, input + 8, sizeof size);
    if (size < 12 || size > input_size) size = (uint32_t)input_size;
    uint32_t *model = copy_of(input, size);
    size_t words = size / 4, speakers = words >= MODEL_HEADER ? repair(model, words) : words;

    /* The input's samples, repeated, and at first quietly so that the gate opens. */
    int16_t *pcm = calloc(SAMPLES, sizeof *pcm);
    for (size_t i = 0, given = (input_size - size) / 2; given && i < SAMPLES; i++) {
        memcpy(pcm + i, input + size + 2 * (i % given), sizeof *pcm);
        pcm[i] = (int16_t)(pcm[i] >> (i < SAMPLES / 8 ? 8 : 0));
    }

    size_t memory_size = locutor_memory_size(model, size);
    void *memory = malloc(memory_size);
    locutor *voice = NULL;
    uint32_t first_answers = 0;
    for (int rank = 0; memory_size && lct_kernel_set(rank); rank++) {
        if (locutor_open(&voice, memory, memory_size, model, size) != LOCUTOR_OK) abort();
        voice->kernels = lct_kernel_set(rank);
        uint32_t answers = use(voice, pcm);
        if (rank == 0) first_answers = answers;
        if (answers != first_answers) abort(); /* Every set of kernels agrees, on any model. */
    }
    if (memory_size) use_roster(model, size, pcm);
    use_store(voice, model + speakers, words - speakers);
    free(memory);
    free(pcm);
    free(model);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t room);

/* Most of libFuzzer's own changes shift bytes, which the loader refuses at once. These keep the layout. */
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t room, unsigned seed) {
    static const uint32_t extremes[] = {0, 1, 0x7fff, 0x7fff7fff, 0x80008000, 0x7f7f7f7f, 0x80808080, UINT32_MAX};
    srand(seed);
    if (size < 4 || rand() % 4 == 0) return LLVMFuzzerMutate(input, size, room);
    size_t at = (size_t)rand() % (size / 4) * 4, stop = at + (4u << rand() % 10);
    if (rand() % 2) {
        LLVMFuzzerMutate(input + at, 4, 4);
    } else {
        for (int pick = rand() % 8; at < stop && at + 4 <= size; at += 4) memcpy(input + at, extremes + pick, 4);
    }
    return size;
}
