/* Checks a port of the runtime against conformance vectors, which it finds in place of a model.
 *
 * The vectors are little-endian words. A blob is a size in bytes, then those bytes padded to a word.
 *
 *     magic, a blob of samples, the number of models
 *     for each: a blob with the model, the number of steps
 *         for each: an action, the first sample and the number to hear, a blob with what must come out */
#include <stdio.h>
#include <string.h>

#include "board.h"
#include "locutor.h"

#ifndef SELFTEST_MEMORY /* For a recogniser and one record. The frozen vectors need no more. */
#define SELFTEST_MEMORY (LOCUTOR_STATE_SIZE + 8960)
#endif

enum { MAGIC = 0x5643544c, ROOM = 8 };
enum { IDENTIFY, ENROL, ADD_TO_LAST, LISTEN };

typedef struct {
    const uint8_t *bytes;
    uint32_t size;
} blob;

static uint64_t memory[SELFTEST_MEMORY / 8];
static const uint32_t *next;

static locutor *voice;
static const locutor_speaker *speakers[ROOM];
static size_t speaker_count;
static int32_t scores[ROOM];
static blob expected;
static bool same;

static blob next_blob(void) {
    blob found = {(const void *)(next + 1), *next};
    next += 1 + (found.size + 3) / 4;
    return found;
}

static void expect(const void *bytes, size_t size) {
    same = same && size <= expected.size && !memcmp(bytes, expected.bytes, size);
    if (same) expected = (blob){expected.bytes + size, expected.size - (uint32_t)size};
}

static void expect_result(const locutor_result *result) {
    int32_t fields[] = {(int32_t)result->status, result->best, result->confidence_q15, result->frames,
                        result->word_margin};
    const char *word = result->word ? result->word : "";
    expect(fields, sizeof fields);
    expect(word, strlen(word) + 1);
    if (result->frames) expect(scores, speaker_count * sizeof *scores);
}

static void expect_event(const locutor_event *event) {
    if (event->kind == LOCUTOR_NO_EVENT) return;
    uint32_t fields[] = {event->kind == LOCUTOR_FINAL, event->start, event->end};
    expect(fields, sizeof fields);
    expect_result(&event->result);
}

/* Once a record has proved right, the vectors' own copy of it is used. */
static void enrol(bool adding, void *record, size_t room) {
    const char *name = locutor_speaker_name((const void *)expected.bytes);
    size_t place = speaker_count - adding;
    same = place < ROOM && locutor_enroll(voice, record, room, name, adding ? speakers[place] : NULL) == LOCUTOR_OK &&
           locutor_open_speaker(voice, speakers + place, expected.bytes, expected.size) == LOCUTOR_OK;
    expect(record, locutor_record_size(voice, name));
    if (same) locutor_set_speakers(voice, speakers, speaker_count = place + 1);
}

static bool step(const int16_t *samples, size_t memory_size) {
    static const size_t chunks[] = {160, 1, 79, 0, 401, 2, 1600, 33};
    uint32_t action = next[0], left = next[2];
    const int16_t *pcm = samples + next[1];
    next += 3;
    expected = next_blob();
    same = true;

    locutor_event event;
    locutor_reset(voice);
    for (size_t turn = 0, count; left; turn++, pcm += count, left -= (uint32_t)count) {
        count = chunks[turn % 8] < left ? chunks[turn % 8] : left;
        if (action == LISTEN) {
            count = locutor_listen(voice, pcm, count, &event, scores);
            expect_event(&event);
        } else {
            locutor_feed(voice, pcm, count);
        }
    }
    if (action == LISTEN) {
        locutor_stop_listening(voice, &event, scores);
        expect_event(&event);
    } else if (locutor_end_utterance(voice), action == IDENTIFY) {
        locutor_identify(voice, &event.result, scores);
        expect_result(&event.result);
    } else {
        enrol(action == ADD_TO_LAST, (uint8_t *)memory + memory_size, sizeof memory - memory_size);
    }
    return same && expected.size == 0;
}

int run(const void *region, size_t region_size) {
    next = region;
    if (region_size < 4 || *next++ != MAGIC) {
        puts("no vectors");
        return 1;
    }
    const int16_t *samples = (const void *)next_blob().bytes;
    unsigned passed = 0;
    for (unsigned models = *next++, m = 1; m <= models; m++) {
        blob model = next_blob();
        locutor_error error = locutor_open(&voice, memory, sizeof memory, model.bytes, model.size);
        if (error != LOCUTOR_OK) {
            printf("model %u: %s\n", m, locutor_error_text(error));
            return 1;
        }
        speaker_count = 0;
        size_t memory_size = locutor_memory_size(model.bytes, model.size);
        for (unsigned steps = *next++, s = 1; s <= steps; s++, passed++) {
            if (step(samples, memory_size)) continue;
            printf("model %u, step %u: differs\n", m, s);
            return 1;
        }
    }
    printf("passed %u steps\n", passed);
    return 0;
}
