/* Counts what the flashed model costs on raw PCM, from a file named on standard input. Prints JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "recognizer/state.h"

enum { HOP = 160, ROOM = 5 };
#define PAINT 0xa5c3a5c3u

typedef struct {
    uint32_t total, worst, calls;
} cost;

static size_t deepest;

/* Runs one call with the stack below it painted. A macro, because a function's own frame would be in the way. */
#define MEASURE(cost, call)                                                         \
    do {                                                                            \
        volatile uint32_t *top, *word;                                              \
        __asm__ volatile("mov %0, sp" : "=r"(top));                                 \
        for (word = board_stack; word < top; word++) *word = PAINT;                 \
        board_instructions();                                                       \
        call;                                                                       \
        add(&(cost), board_instructions());                                         \
        for (word = board_stack; *word == PAINT;) word++;                           \
        if (deepest < 4 * (size_t)(top - word)) deepest = 4 * (size_t)(top - word); \
    } while (0)

static void add(cost *to, uint32_t instructions) {
    to->total += instructions;
    to->calls++;
    if (instructions > to->worst) to->worst = instructions;
}

static void print(const char *name, uint32_t value) { printf("\"%s\": %lu, ", name, (unsigned long)value); }

int run(const void *region, size_t region_size) {
    static char path[256];
    static int16_t pcm[HOP];
    static const locutor_speaker *speakers[ROOM];
    FILE *audio = scanf("%255[^\n]", path) == 1 ? fopen(path, "rb") : NULL;
    size_t memory_size = locutor_memory_size(region, region_size);
    void *memory = malloc(memory_size);
    if (!audio || !memory_size || !memory) return 2;

    cost opening = {0}, frame = {0}, ending = {0}, decision = {0}, enrolment = {0}, listening = {0};
    locutor *voice;
    locutor_error error;
    MEASURE(opening, error = locutor_open(&voice, memory, memory_size, region, region_size));
    if (error != LOCUTOR_OK) return 2;
    size_t speaker_count = locutor_model_speakers(voice, speakers, ROOM);
    cost setting = {0};
    MEASURE(setting, locutor_set_speakers(voice, speakers, speaker_count));

    /* A frame that the gate drops is cheaper, so the mean is over those that were scored as speech. */
    locutor_result result;
    for (int32_t heard = 0; fread(pcm, sizeof pcm, 1, audio); heard = voice->statistics.frames) {
        cost any = {0};
        MEASURE(any, locutor_feed(voice, pcm, HOP));
        if (voice->statistics.frames > heard) add(&frame, any.total);
    }
    MEASURE(ending, locutor_end_utterance(voice));
    MEASURE(decision, locutor_identify(voice, &result, NULL));

    size_t record_size = locutor_record_size(voice, "someone");
    void *record = malloc(record_size);
    if (!record) return 2;
    MEASURE(enrolment, error = locutor_enroll(voice, record, record_size, "someone", speakers[0]));
    if (error != LOCUTOR_OK) return 2;

#ifndef LOCUTOR_NO_LISTENING
    /* Silence after the audio brings the final answer. */
    rewind(audio);
    for (int silence = 0; silence < 100;) {
        locutor_event event;
        if (!fread(pcm, sizeof pcm, 1, audio)) {
            for (int i = 0; i < HOP; i++) pcm[i] = 0;
            silence++;
        }
        for (size_t taken = 0; taken < HOP;) {
            MEASURE(listening, taken += locutor_listen(voice, pcm + taken, HOP - taken, &event, NULL));
        }
    }
#endif

    printf("{");
    print("frame", frame.total / frame.calls);
    print("worst_frame", frame.worst);
    print("ending", ending.worst);
    print("decision", decision.worst);
    print("listen", listening.calls ? listening.total / listening.calls : 0);
    print("worst_listen", listening.worst);
    print("enrolment", enrolment.worst);
    print("opening", opening.worst + setting.worst);
    print("state", memory_size);
    printf("\"stack\": %lu}\n", (unsigned long)deepest);
    return 0;
}
