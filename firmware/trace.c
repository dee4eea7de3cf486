/* Identifies raw PCM, from a file named on standard input, for tools/traces.py to count the instructions between
 * marks. Prints a word for each stretch from one mark to the next. */
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "recognizer/state.h"

enum { ROOM = 5 };

LCT_NOINLINE void trace_mark(void) { __asm__ volatile(""); }

int run(const void *region, size_t region_size) {
    static char path[256];
    static int16_t pcm[LCT_HOP];
    static const locutor_speaker *speakers[ROOM];
    FILE *audio = scanf("%255[^\n]", path) == 1 ? fopen(path, "rb") : NULL;
    size_t memory_size = locutor_memory_size(region, region_size);
    locutor *voice;
    if (!audio || locutor_open(&voice, malloc(memory_size), memory_size, region, region_size) != LOCUTOR_OK) return 2;
    locutor_set_speakers(voice, speakers, locutor_model_speakers(voice, speakers, ROOM));

    for (int32_t heard = 0; fread(pcm, sizeof pcm, 1, audio); heard = voice->statistics.frames) {
        trace_mark();
        locutor_feed(voice, pcm, LCT_HOP);
        trace_mark();
        puts(voice->statistics.frames > heard ? "frame harness" : "silence harness");
    }
    locutor_result result;
    trace_mark();
    locutor_end_utterance(voice);
    locutor_identify(voice, &result, NULL);
    trace_mark();
    puts("answer");
    return 0;
}
