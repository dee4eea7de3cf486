/* A device that finds its model in flash, greets people and enrols new ones. Each line of the console is one
 * of:
 *
 *     listen FILE        enrol FILE NAME        forget NAME        dump FILE
 *
 * A file of raw 16 kHz PCM on the debugger's computer stands in for the microphone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "locutor_store.h"

enum { ROOM = 16, CHUNK = 160 };

static locutor *voice;
static locutor_store store;
static const locutor_speaker *speakers[ROOM];
static size_t speaker_count;
static int16_t pcm[CHUNK];

static bool read_flash(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)context;
    memcpy(data, board_store + offset, size);
    return true;
}

static void must_enrol(void *context, const char *name) {
    (void)context;
    printf("%s must enrol again\n", name);
}

static void list_speakers(void) {
    speaker_count = ROOM;
    locutor_error error =
        locutor_store_speakers(&store, board_store + store.offset, voice, speakers, &speaker_count, must_enrol);
    if (error != LOCUTOR_OK) printf("some speakers are left out: %s\n", locutor_error_text(error));
    locutor_set_speakers(voice, speakers, speaker_count);
}

static void report_change(locutor_store_error error, const char *name, const char *change) {
    static const char *const problems[] = {
        [LOCUTOR_STORE_FLASH_FAILED] = "the flash failed",
        [LOCUTOR_STORE_FULL] = "the store is full",
        [LOCUTOR_STORE_NO_SUCH_NAME] = "nobody of that name",
    };
    printf("%s: %s\n", name, error == LOCUTOR_STORE_OK ? change : problems[error]);
    list_speakers();
}

static void greet(const locutor_event *event) {
    if (event->kind != LOCUTOR_FINAL) return;
    const locutor_result *result = &event->result;
    printf(result->name ? "hello, %s" : "(%s)", result->name ? result->name : locutor_status_text(result->status));
    if (result->word) printf(": %s", result->word);
    printf("\n");
}

static void listen(FILE *microphone) {
    locutor_event event;
    for (size_t count; (count = fread(pcm, sizeof *pcm, CHUNK, microphone)) != 0;) {
        for (size_t taken = 0; taken < count; greet(&event)) {
            taken += locutor_listen(voice, pcm + taken, count - taken, &event, NULL);
        }
    }
    locutor_stop_listening(voice, &event, NULL);
    greet(&event);
}

static void enrol(FILE *microphone, const char *name) {
    const locutor_speaker *earlier = NULL, *speaker;
    for (size_t i = 0; i < speaker_count; i++) {
        if (!strcmp(locutor_speaker_name(speakers[i]), name)) earlier = speakers[i];
    }
    for (size_t count; (count = fread(pcm, sizeof *pcm, CHUNK, microphone)) != 0;) locutor_feed(voice, pcm, count);
    locutor_end_utterance(voice);

    size_t size = locutor_record_size(voice, name);
    void *record = malloc(size);
    locutor_error error = record ? locutor_enroll(voice, record, size, name, earlier) : LOCUTOR_NO_ROOM;
    if (error == LOCUTOR_OK) error = locutor_open_speaker(voice, &speaker, record, size);
    if (error == LOCUTOR_OK) {
        report_change(locutor_store_put(&store, speaker), name, "enrolled");
    } else {
        printf("%s: %s\n", name, locutor_error_text(error));
    }
    free(record);
    locutor_reset(voice);
}

static void obey(char *line) {
    const char *command = strtok(line, " \n");
    if (!command) return;
    bool forgetting = !strcmp(command, "forget");
    const char *path = forgetting ? NULL : strtok(NULL, " \n"), *name = strtok(NULL, "\n");
    FILE *file = path ? fopen(path, strcmp(command, "dump") ? "rb" : "wb") : NULL;
    if (forgetting && name) {
        report_change(locutor_store_forget(&store, voice, name), name, "forgotten");
    } else if (file && !strcmp(command, "listen")) {
        listen(file);
    } else if (file && name && !strcmp(command, "enrol")) {
        enrol(file, name);
    } else if (file && !strcmp(command, "dump")) {
        fwrite(board_store, 1, (size_t)(board_store_end - board_store), file);
    } else {
        printf("%s: no such command or file\n", command);
    }
    if (file) fclose(file);
}

int run(const void *region, size_t region_size) {
    /* The next model may need more memory than this one, so it is asked for. With one model, use an array. */
    size_t memory_size = locutor_memory_size(region, region_size);
    if (!memory_size) {
        printf("no valid model at %p\n", region);
        return 1;
    }
    void *memory = malloc(memory_size);
    locutor_error error = memory ? locutor_open(&voice, memory, memory_size, region, region_size) : LOCUTOR_NO_ROOM;
    if (error != LOCUTOR_OK) {
        printf("the model: %s\n", locutor_error_text(error));
        return 1;
    }

    static locutor_flash flash = {read_flash, board_program, board_erase, NULL, 0};
    flash.bank_size = (uint32_t)(board_store_end - board_store) / 2;
    if (locutor_store_open_sectors(&store, &flash, BOARD_SECTOR) != LOCUTOR_STORE_OK) return 1;
    if (locutor_store_repair(&store) != LOCUTOR_STORE_OK) printf("the store could not be repaired\n");
    list_speakers();

    static char line[320];
    while (fgets(line, sizeof line, stdin)) obey(line);
    return 0;
}
