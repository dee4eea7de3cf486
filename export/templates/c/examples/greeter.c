#include "greeter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "locutor_home.h"

/* A MEMS microphone's range reaches 120 dB, so speech needs gain to fill 16 bits. */
enum { GAIN_BITS = 3, CHUNK = 160, SECOND = 16000, LINE = 264 };

static locutor_home *home;
static bool shows_level;

static void greet(void *context, const locutor_result *result) {
    (void)context;
    if (result->name) printf("hello, %s\n", result->name);
    if (result->status == LOCUTOR_UNKNOWN) puts("hello, guest");
}

static void report(void *context, const char *name, const char *outcome) {
    (void)context;
    printf("%s: %s\n", name, outcome);
}

static void guide(void *context, const char *name, int32_t takes) {
    if (takes) printf("%s: take %d\n", name, (int)takes);
    if (!takes) report(context, name, "say your phrase five times and stop, or talk until I say so");
}

static void must_enrol(void *context, const char *name) { report(context, name, "must enrol again"); }

static bool fail(const char *cause) {
    puts(cause);
    return false;
}

static void *allocate(size_t size) {
    uint8_t *memory = malloc(size + 4);
    return memory ? memory + (uintptr_t)memory % 8 : NULL; /* Some mallocs align to 4. */
}

bool greeter_start(const void *model, size_t model_size, const locutor_flash *flash, uint32_t sector_size,
                   const uint8_t *mapped) {
    const locutor_board board = {*flash, sector_size, mapped, greet, guide, report, must_enrol};
    size_t size = locutor_memory_size(model, model_size);
    if (!size) return fail("there is no valid model");
    locutor *voice = NULL;
    void *memory = allocate(size);
    if (memory) locutor_open(&voice, memory, size, model, model_size);
    if (!voice || !(memory = allocate(locutor_home_size(voice)))) return fail("the model needs more RAM");
    home = locutor_home_open(memory, voice, &board);
    return home || fail("the store cannot be opened");
}

/* Shows each second's peak. */
static void meter(int16_t sample) {
    static int peak, count;
    if (abs(sample) > peak) peak = abs(sample);
    if (++count < SECOND) return;
    if (shows_level || locutor_home_is_enrolling(home)) printf("level: %d of 32768\n", peak);
    peak = count = 0;
}

void greeter_feed(const int32_t *samples, size_t count) {
    for (size_t part; count; samples += part, count -= part) {
        int16_t pcm[CHUNK];
        part = count < CHUNK ? count : CHUNK;
        for (size_t i = 0; i < part; i++) {
            int32_t sample = samples[i] >> (16 - GAIN_BITS);
            pcm[i] = (int16_t)(sample > INT16_MAX ? INT16_MAX : sample < INT16_MIN ? INT16_MIN : sample);
            meter(pcm[i]);
        }
        locutor_home_listen(home, pcm, part);
    }
}

static void obey(const char *line) {
    bool was_busy = shows_level || locutor_home_is_enrolling(home);
    locutor_home_finish(home);
    shows_level = !strcmp(line, "level");
    if (!strncmp(line, "enrol ", 6)) {
        locutor_home_enroll(home, line + 6);
    } else if (!strncmp(line, "forget ", 7)) {
        locutor_home_forget(home, line + 7);
    } else if (!shows_level && !was_busy) {
        puts("type enrol NAME, forget NAME or level; Enter stops");
    }
}

void greeter_type(char key) {
    static char line[LINE], before;
    static size_t length;
    if (key == '\r' || (key == '\n' && before != '\r')) {
        line[length] = 0;
        length = 0;
        obey(line);
    } else if (key == '\b' || key == 127) {
        while (length && (line[--length] & 0xc0) == 0x80) continue; /* All the bytes of a UTF-8 character. */
    } else if ((unsigned char)key >= ' ' && length < LINE - 1) {
        line[length++] = key;
    }
    before = key;
}
