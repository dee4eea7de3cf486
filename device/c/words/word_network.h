/* Weighed features -> a small causal network -> each word's cost against no word at all. */
#ifndef LCT_WORD_NETWORK_H
#define LCT_WORD_NETWORK_H

#include "base/arena.h"
#include "features/reader.h"

#define LCT_WORD_NETWORK_TAG LCT_TAG('W', 'N', 'E', 'T')

typedef struct {
    const int8_t *first, *hidden, *last;
    const int32_t *bias, *shift;
    int inputs, window, stride, width, depth, words, states;
    int32_t prior;

    int16_t *frames;   /* What the first layer will read next. */
    int16_t *history;  /* Layer i reads every 2^i-th step, so it has 2^i delay lines, which take turns. */
    int16_t *values;   /* The sum of the layers' outputs so far. */
    int32_t *paths;    /* For each state of each word, the best path that is in it now. */
    int32_t *finished; /* For each word, the best path that has been through it. */
    int32_t talk;      /* What every word pays: the prior, and for the speech that has been heard. */
    int waiting, steps;
} lct_word_network;

#ifndef LOCUTOR_NO_WORDS

bool lct_word_network_read(lct_word_network *network, lct_reader *section, int features, int words);
void lct_word_network_alloc(lct_word_network *network, lct_arena *arena);
void lct_word_network_reset(lct_word_network *network);
void lct_word_network_push(lct_word_network *network, const lct_kernels *kernels, const int16_t *features);

static inline int32_t lct_word_network_cost(const lct_word_network *network, int word) {
    return network->finished[word] + network->talk;
}

#endif
#endif
