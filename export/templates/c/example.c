/* Says who speaks in each WAV file (16 kHz, mono, 16-bit), as `locutor identify --json` does. */
#ifndef ARDUINO /* Which compiles every file of a library, and has a main of its own. */

#include <stdio.h>
#include <string.h>

#include "locutor_model.h"

static uint64_t memory[(LOCUTOR_MEMORY_SIZE + 7) / 8];
static const locutor_speaker *speakers[LOCUTOR_MODEL_SPEAKERS + 1]; /* C has no empty arrays. */
static int32_t scores_q8[LOCUTOR_MODEL_SPEAKERS + 1];

/* Moves to the first sample. Returns what is wrong with the file, or NULL. */
static const char *find_samples(FILE *wav, uint32_t *count) {
    enum { PCM = 1, EXTENSIBLE = 0xfffe };
    struct {
        char tag[4];
        uint32_t size;
    } chunk;
    struct {
        uint16_t coding, channels;
        uint32_t rate, bytes_per_second;
        uint16_t block_size, bits;
    } format = {0};
    char start[12];
    if (!fread(start, sizeof start, 1, wav) || memcmp(start, "RIFF", 4) || memcmp(start + 8, "WAVE", 4)) {
        return "not a WAV file";
    }
    for (;;) {
        if (!fread(&chunk, sizeof chunk, 1, wav)) return "ends before its samples";
        if (!memcmp(chunk.tag, "data", 4)) break;
        if (!memcmp(chunk.tag, "fmt ", 4) && chunk.size >= sizeof format && fread(&format, sizeof format, 1, wav)) {
            chunk.size -= sizeof format;
        }
        for (uint32_t left = chunk.size + chunk.size % 2; left && fgetc(wav) != EOF;) left--;
    }
    *count = chunk.size ? chunk.size / 2 : UINT32_MAX; /* A recorder that was stopped leaves 0. */
    if (format.rate != 16000 || format.channels != 1) return "not 16 kHz mono";
    return format.bits == 16 && (format.coding == PCM || format.coding == EXTENSIBLE) ? NULL : "not 16-bit PCM";
}

static const char *feed(locutor *voice, const char *path) {
    FILE *wav = fopen(path, "rb");
    if (!wav) return "cannot be opened";
    uint32_t left = 0;
    const char *problem = find_samples(wav, &left);
    locutor_reset(voice);
    while (!problem && left && !feof(wav)) {
        int16_t pcm[256];
        size_t count = fread(pcm, sizeof *pcm, left < 256 ? left : 256, wav);
        if (ferror(wav)) problem = "cannot be read";
        locutor_feed(voice, pcm, count);
        left -= (uint32_t)count;
    }
    locutor_end_utterance(voice);
    fclose(wav);
    return problem;
}

static void print_text(const char *before, const char *text) {
    printf("%s%s", before, text ? "\"" : "null");
    if (!text) return;
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        printf(byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    printf("\"");
}

static void print_answer(const char *path, const locutor_result *result, size_t speaker_count) {
    print_text("{\"file\": ", path);
    print_text(", \"status\": ", locutor_status_text(result->status));
    print_text(", \"speaker\": ", result->name);
    printf(", \"confidence\": %.4f, \"scores\": {", result->confidence_q15 / 32768.0);
    for (size_t i = 0; result->status != LOCUTOR_NO_SPEECH && i < speaker_count; i++) {
        print_text(i ? ", " : "", locutor_speaker_name(speakers[i]));
        printf(": %.15g", scores_q8[i] / 256.0);
    }
    print_text("}, \"word\": ", result->word);
    print_text(", \"likeliest\": ", result->best < 0 ? NULL : locutor_speaker_name(speakers[result->best]));
    printf(", \"likeliest_probability\": %.4f}\n", result->best_q15 / 32768.0);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE.wav...\n", argv[0]);
        return 2;
    }
    locutor *voice;
    locutor_error error = locutor_open(&voice, memory, sizeof memory, locutor_model, sizeof locutor_model);
    if (error != LOCUTOR_OK) {
        fprintf(stderr, "the model: %s\n", locutor_error_text(error));
        return 1;
    }
    size_t speaker_count = locutor_model_speakers(voice, speakers, LOCUTOR_MODEL_SPEAKERS);
    locutor_set_speakers(voice, speakers, speaker_count);

    int status = 0;
    for (int i = 1; i < argc; i++) {
        const char *problem = feed(voice, argv[i]);
        if (problem) {
            fprintf(stderr, "%s: %s\n", argv[i], problem);
            status = 1;
            continue;
        }
        locutor_result result;
        locutor_identify(voice, &result, scores_q8);
        print_answer(argv[i], &result, speaker_count);
    }
    return status;
}

#endif
