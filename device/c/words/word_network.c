#include "words/word_network.h"

#ifndef LOCUTOR_NO_WORDS

#include <string.h>

#include "base/fixed.h"

#define MOST_BIAS (1 << 29)

bool lct_word_network_read(lct_word_network *network, lct_reader *section, int features, int words) {
    int inputs = network->inputs = lct_read_number(section, 1, features);
    network->stride = lct_read_number(section, 1, LCT_MAX_WORD_PATCH);
    network->states = lct_read_number(section, 1, LCT_MAX_STATES);
    int width = network->width = lct_read_number(section, 8, LCT_MAX_WORD_WIDTH);
    int patch = lct_read_number(section, 8, LCT_MAX_WORD_PATCH), outputs = words * network->states + 1;
    network->first = lct_read_bytes(section, (size_t)width * (size_t)patch);
    int depth = network->depth = lct_read_number(section, 1, LCT_MAX_WORD_DEPTH), units = (depth + 1) * width + outputs;
    lct_read_number(section, width, width);
    network->hidden = lct_read_vector(section, LCT_WORD_TAPS * width, (size_t)(depth * width));
    lct_read_number(section, outputs, outputs);
    network->last = lct_read_vector(section, width, (size_t)outputs);
    network->bias = lct_read_vector(section, units, sizeof(int32_t));
    network->shift = lct_read_vector(section, depth + 2, sizeof(int32_t));
    network->prior = lct_read_number(section, INT16_MIN, INT16_MAX);
    network->window = patch / inputs, network->words = words;
    return section->ok && width % 8 == 0 && patch % 8 == 0 && patch % inputs == 0 &&
           network->stride <= network->window && lct_all_int32_within(network->bias, units, -MOST_BIAS, MOST_BIAS) &&
           lct_all_int32_within(network->shift, depth + 2, 0, 30);
}

static int history_length(const lct_word_network *network) {
    return ((1 << network->depth) - 1) * LCT_WORD_TAPS * network->width;
}

void lct_word_network_alloc(lct_word_network *network, lct_arena *arena) {
    network->frames = lct_alloc(arena, network->window * network->inputs, sizeof(int16_t));
    network->history = lct_alloc(arena, history_length(network), sizeof(int16_t));
    network->values = lct_alloc(arena, network->width, sizeof(int16_t));
    network->paths = lct_alloc(arena, network->words * network->states, sizeof(int32_t));
    network->finished = lct_alloc(arena, network->words, sizeof(int32_t));
}

void lct_word_network_reset(lct_word_network *network) {
    memset(network->frames, 0, (size_t)(network->window * network->inputs) * sizeof(int16_t));
    memset(network->history, 0, (size_t)history_length(network) * sizeof(int16_t));
    for (int i = 0; i < network->words * network->states; i++) network->paths[i] = LCT_UNREACHED;
    for (int word = 0; word < network->words; word++) network->finished[word] = LCT_UNREACHED;
    network->talk = network->prior;
    network->waiting = network->steps = 0;
}

/* Goes through a layer's outputs, one after another. */
typedef struct {
    const int8_t *weights;
    const int32_t *bias;
    const int16_t *patch;
    int length, shift;
} layer;

static inline int32_t next_output(layer *l, const lct_kernels *kernels) {
    int32_t sum = kernels->dot(l->weights, l->patch, l->length) + *l->bias++;
    l->weights += l->length;
    return lct_saturate(sum >> l->shift);
}

static void add_outputs(int16_t *values, layer l, const lct_kernels *kernels, int width) {
    for (int i = 0; i < width; i++) values[i] = lct_saturate(values[i] + lct_max(next_output(&l, kernels), 0));
}

static void advance(lct_word_network *network, layer l, const lct_kernels *kernels) {
    int32_t *path = network->paths;
    for (int word = 0; word < network->words; word++) {
        for (int32_t before = 0, *end = path + network->states; path < end; path++) {
            int32_t staying = *path;
            *path = lct_min(before, staying) + next_output(&l, kernels);
            before = staying;
        }
        network->finished[word] = lct_min(network->finished[word], path[-1]);
    }
    network->talk += lct_max(next_output(&l, kernels), 0);
}

LCT_NOINLINE static void step(lct_word_network *network, const lct_kernels *kernels) {
    int width = network->width, length = LCT_WORD_TAPS * width;
    int16_t *values = network->values;
    const int32_t *bias = network->bias, *shift = network->shift;
    memset(values, 0, (size_t)width * sizeof *values);
    add_outputs(values, (layer){network->first, bias, network->frames, network->window * network->inputs, *shift},
                kernels, width);
    for (int i = 0; i < network->depth; i++) {
        int lines = 1 << i;
        int16_t *line = network->history + (lines - 1 + (network->steps & (lines - 1))) * length;
        memmove(line, line + width, (size_t)(length - width) * sizeof *line);
        memcpy(line + length - width, values, (size_t)width * sizeof *line);
        add_outputs(values, (layer){network->hidden + i * width * length, bias += width, line, length, *++shift},
                    kernels, width);
    }
    advance(network, (layer){network->last, bias + width, values, width, shift[1]}, kernels);
    network->steps++;
}

void lct_word_network_push(lct_word_network *network, const lct_kernels *kernels, const int16_t *features) {
    int inputs = network->inputs, kept = network->window - network->stride;
    int16_t *frames = network->frames;
    memcpy(frames + (kept + network->waiting) * inputs, features, (size_t)inputs * sizeof *frames);
    if (++network->waiting < network->stride) return;
    step(network, kernels);
    memmove(frames, frames + network->stride * inputs, (size_t)(kept * inputs) * sizeof *frames);
    network->waiting = 0;
}

#endif
