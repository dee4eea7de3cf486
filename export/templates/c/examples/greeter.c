#include "greeter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A MEMS microphone's range reaches 120 dB, so speech needs gain to fill 16 bits. */
enum { ROOM = 64, GAIN_BITS = 3, CHUNK = 160, LINE = 264 };

static locutor *voice;
static locutor_store store;
static const uint8_t *banks;
static const locutor_speaker *speakers[ROOM];
static char newcomer[LINE]; /* Who is enrolling, or empty. */

static void must_enrol(void *context, const char *name) {
    (void)context;
    printf("%s must enrol again\n", name);
}

static void list_speakers(void) {
    size_t count = ROOM;
    locutor_error error = locutor_store_speakers(&store, banks + store.offset, voice, speakers, &count, must_enrol);
    if (error != LOCUTOR_OK) printf("some speakers are left out: %s\n", locutor_error_text(error));
    locutor_set_speakers(voice, speakers, count);
    locutor_reset(voice);
}

static void report(const char *name, const char *change, locutor_store_error error) {
    if (error == LOCUTOR_STORE_FULL) change = "the store is full";
    if (error == LOCUTOR_STORE_NO_SUCH_NAME) change = "nobody of that name";
    if (error == LOCUTOR_STORE_FLASH_FAILED) change = "the flash failed";
    printf("%s: %s\n", name, change);
    list_speakers();
}

bool greeter_start(const void *model, size_t model_size, const locutor_flash *flash, uint32_t sector_size,
                   const uint8_t *mapped) {
    size_t size = locutor_memory_size(model, model_size);
    uint8_t *memory = size ? malloc(size + 4) : NULL;
    if (!memory) {
        puts(size ? "the model needs more RAM" : "there is no valid model");
        return false;
    }
    locutor_open(&voice, memory + (uintptr_t)memory % 8, size, model, model_size); /* Some mallocs align to 4. */
    if (locutor_store_open_sectors(&store, flash, sector_size) != LOCUTOR_STORE_OK) {
        puts("the store cannot be opened");
        return false;
    }
    if (locutor_store_repair(&store) != LOCUTOR_STORE_OK) puts("the store could not be repaired");
    banks = mapped;
    list_speakers();
    return true;
}

static void finish_enrolment(void) {
    const locutor_speaker *speaker;
    size_t size = locutor_record_size(voice, newcomer);
    void *record = malloc(size);
    locutor_end_utterance(voice);
    locutor_error error = record ? locutor_enroll(voice, record, size, newcomer, NULL) : LOCUTOR_NO_ROOM;
    if (error == LOCUTOR_OK) error = locutor_open_speaker(voice, &speaker, record, size);
    if (error == LOCUTOR_OK) {
        report(newcomer, "enrolled", locutor_store_put(&store, speaker));
    } else {
        printf("%s: %s\n", newcomer, locutor_error_text(error));
        locutor_reset(voice);
    }
    free(record);
    newcomer[0] = 0;
}

static void listen(const int16_t *pcm, size_t count) {
    for (size_t taken = 0; taken < count;) {
        locutor_event event;
        taken += locutor_listen(voice, pcm + taken, count - taken, &event, NULL);
        if (event.kind != LOCUTOR_FINAL) continue;
        if (event.result.name) printf("hello, %s\n", event.result.name);
        if (event.result.status == LOCUTOR_UNKNOWN) puts("hello, guest");
    }
}

void greeter_feed(const int32_t *samples, size_t count) {
    for (size_t part; count; samples += part, count -= part) {
        int16_t pcm[CHUNK];
        part = count < CHUNK ? count : CHUNK;
        for (size_t i = 0; i < part; i++) {
            int32_t sample = samples[i] >> (16 - GAIN_BITS);
            pcm[i] = (int16_t)(sample > INT16_MAX ? INT16_MAX : sample < INT16_MIN ? INT16_MIN : sample);
        }
        if (!newcomer[0]) {
            listen(pcm, part);
            continue;
        }
        locutor_feed(voice, pcm, part);
        if (locutor_frames_wanted(voice, NULL) == 0) finish_enrolment();
    }
}

static void obey(const char *line) {
    if (newcomer[0]) {
        finish_enrolment();
    } else if (!strncmp(line, "enrol ", 6) && line[6]) {
        printf("%s: talk until I say so, or press Enter to stop\n", strcpy(newcomer, line + 6));
        locutor_reset(voice);
    } else if (!strncmp(line, "forget ", 7)) {
        report(line + 7, "forgotten", locutor_store_forget(&store, voice, line + 7));
    } else {
        puts("type enrol NAME, or forget NAME");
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
