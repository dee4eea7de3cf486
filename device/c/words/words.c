#include "words/words.h"

#ifndef LOCUTOR_NO_WORDS

#include <string.h>

#include "base/compiler.h"
#include "base/fixed.h"
#include "features/codebook.h"
#include "words/word_network.h"

#define LOW_NIBBLES 0x0f0f0f0fu

typedef struct {
    const int32_t *bias, *passage;
    const int16_t *offset, *gain;
    const uint32_t *costs;
    const char *spelling;
    lct_matrix planes; /* The first stream's. The others follow it. */
    int streams, count, states, row_length;
    int32_t filler_handicap, filler_ceiling, outside_shift, limit;
} vocabulary;

/* Path costs count from that of the path which has stayed outside every word. */
struct lct_words {
    vocabulary vocabulary;
    lct_feature_settings settings;
    lct_features features;
    lct_word_network network; /* It has no words where the model has none. */
    int32_t *paths;           /* For each state of each word, the best path that is in it now. */
    int32_t *finished;        /* For each word, the best path that has been through it. */
    uint32_t *sums;           /* This frame's cost in each state, a byte each. */
    int32_t frames, unexplained;
};

typedef char words_state_size_is_enough[sizeof(lct_words) <= LCT_WORDS_STATE_SIZE ? 1 : -1];

static int count_of_features(const vocabulary *v) { return 2 * v->planes.pairs * v->streams; }

static bool read_vocabulary(vocabulary *v, lct_reader *model) {
    lct_reader section = lct_read_section(model, LCT_WORDS_TAG);
    int streams = v->streams = lct_read_number(&section, 1, LCT_MAX_STREAMS);
    int codewords = v->planes.rows = lct_read_number(&section, LCT_LANES, LCT_MAX_CODEWORDS);
    size_t rows = (size_t)streams * (size_t)codewords;
    v->bias = lct_read_bytes(&section, rows * sizeof(int32_t));
    lct_read_number(&section, streams, streams);
    lct_read_number(&section, codewords / LCT_LANES, codewords / LCT_LANES);
    v->planes.pairs = lct_read_number(&section, 1, LCT_MAX_FEATURES / 2 / streams);
    v->planes.blocks = lct_read_bytes(&section, rows * (size_t)v->planes.pairs * 2 * sizeof(int16_t));
    v->offset = lct_read_vector(&section, count_of_features(v), sizeof(int16_t));
    v->gain = lct_read_vector(&section, count_of_features(v), sizeof(int16_t));
    v->states = lct_read_number(&section, 1, LCT_MAX_STATES);
    v->count = lct_read_number(&section, 1, LCT_MAX_WORDS);
    v->passage = lct_read_bytes(&section, (size_t)v->count * sizeof(int32_t));
    v->row_length = v->count * v->states / 8 + 1;
    lct_read_number(&section, streams, streams);
    lct_read_number(&section, codewords, codewords);
    v->costs = lct_read_vector(&section, 4 * v->row_length, rows);
    v->filler_handicap = lct_read_number(&section, 0, UINT8_MAX);
    v->filler_ceiling = lct_read_number(&section, 0, UINT8_MAX);
    v->outside_shift = lct_read_number(&section, 0, 8);
    v->limit = lct_read_number(&section, -(1 << 24), 1 << 24);
    int letters = lct_read_number(&section, 1, 1 << 16), names = 0;
    v->spelling = lct_read_bytes(&section, (size_t)letters);
    if (!section.ok || codewords % LCT_LANES || v->spelling[letters - 1]) return false;

    for (int word = 0; word < v->count; word++) {
        if (v->passage[word] != lct_saturate(v->passage[word])) return false;
    }
    for (int i = 0; i < letters; i++) names += !v->spelling[i];
    return names == v->count;
}

/* A network's section comes between the vocabulary's and the features'. */
static bool read_network(lct_words *words, lct_reader ahead) {
    const vocabulary *v = &words->vocabulary;
    words->network.words = 0;
    for (uint32_t tag = 0; ahead.ok && tag != LCT_TAG('F', 'E', 'A', 'T');) {
        lct_reader section = lct_next_section(&ahead, &tag);
        if (tag == LCT_WORD_NETWORK_TAG)
            return lct_word_network_read(&words->network, &section, count_of_features(v), v->count);
    }
    return true;
}

static bool read_sections(lct_words *words, lct_reader *model, int bands) {
    return read_vocabulary(&words->vocabulary, model) && read_network(words, *model) &&
           lct_features_read(&words->settings, model, bands, LCT_MAX_FEATURES) &&
           words->settings.mean.count == count_of_features(&words->vocabulary);
}

bool lct_words_check(lct_reader *model, int bands) {
    lct_words words;
    return read_sections(&words, model, bands);
}

lct_words *lct_words_alloc(const uint8_t *sections, int bands, lct_arena *arena) {
    lct_words counted, *place = lct_alloc(arena, 1, LCT_WORDS_STATE_SIZE), *words = place ? place : &counted;
    const vocabulary *v = &words->vocabulary;
    lct_reader reader = {sections, SIZE_MAX, true};
    read_sections(words, &reader, bands);
    lct_features_alloc(&words->features, &words->settings, arena);
    words->paths = lct_alloc(arena, v->count * v->states, sizeof(int32_t));
    words->finished = lct_alloc(arena, v->count, sizeof(int32_t));
    words->sums = lct_alloc(arena, 2 * v->row_length, sizeof(uint32_t));
    if (words->network.words) lct_word_network_alloc(&words->network, arena);
    return place;
}

void lct_words_reset(lct_words *words) {
    lct_features_reset(&words->features, &words->settings);
    lct_words_forget(words);
}

void lct_words_forget(lct_words *words) {
    const vocabulary *v = &words->vocabulary;
    lct_mean_reset(&words->features.mean, &words->settings.mean);
    for (int i = 0; i < v->count * v->states; i++) words->paths[i] = LCT_UNREACHED;
    for (int word = 0; word < v->count; word++) words->finished[word] = LCT_UNREACHED;
    words->frames = words->unexplained = 0;
    if (words->network.words) lct_word_network_reset(&words->network);
}

/* Eight states at a time: no byte's sum can carry into the next. */
static void add_row(uint32_t *LCT_RESTRICT low, uint32_t *LCT_RESTRICT high, const uint32_t *row, int length) {
    for (int i = 0; i < length; i++) {
        low[i] += row[i] & LOW_NIBBLES;
        high[i] += row[i] >> 4 & LOW_NIBBLES;
    }
}

static const uint8_t *state_costs(lct_words *words, const lct_kernels *kernels, const int16_t *features) {
    const vocabulary *v = &words->vocabulary;
    lct_matrix planes = v->planes;
    memset(words->sums, 0, 2 * (size_t)v->row_length * sizeof *words->sums);
    for (int first = 0; first < v->streams * planes.rows; first += planes.rows) {
        uint32_t key;
        kernels->search(&key, 1, &planes, v->bias + first, features);
        const uint32_t *row = v->costs + (first + lct_key_index(key)) * v->row_length;
        add_row(words->sums, words->sums + v->row_length, row, v->row_length);
        planes.blocks += 2 * planes.pairs * planes.rows;
        features += 2 * planes.pairs;
    }
    return (const uint8_t *)words->sums;
}

/* What the frame costs before or after a word: the filler's cost, and a share of the background's excess. */
static int32_t outside_cost(lct_words *words, const uint8_t *costs) {
    const vocabulary *v = &words->vocabulary;
    int states = v->count * v->states;
    uint8_t least = UINT8_MAX, background = costs[states];
    for (int i = 0; i < states; i++) least = costs[i] < least ? costs[i] : least;
    int32_t filler = lct_min(least + v->filler_handicap, lct_min(background, v->filler_ceiling));
    int32_t charged = words->unexplained >> v->outside_shift;
    words->unexplained += background - filler;
    return filler + (words->unexplained >> v->outside_shift) - charged;
}

static void advance(int32_t *LCT_RESTRICT paths, const uint8_t *LCT_RESTRICT costs, int states, int32_t outside) {
    int32_t before = 0;
    for (int state = 0; state < states; state++) {
        int32_t staying = paths[state];
        paths[state] = lct_min(before, staying) + costs[state] - outside;
        before = staying;
    }
}

static void add_frame(lct_words *words, const lct_kernels *kernels, int16_t *features) {
    const vocabulary *v = &words->vocabulary;
    if (words->frames == LCT_LONGEST_COMMAND) return;
    words->frames++;
    kernels->weigh(features, v->offset, v->gain, count_of_features(v));
    if (words->network.words) lct_word_network_push(&words->network, kernels, features);
    const uint8_t *costs = state_costs(words, kernels, features);
    int32_t outside = outside_cost(words, costs), *paths = words->paths;
    int states = v->states;
    for (int word = 0; word < v->count; word++, paths += states, costs += states) {
        advance(paths, costs, states, outside);
        words->finished[word] = lct_min(words->finished[word], paths[states - 1]);
    }
}

void lct_words_push(lct_words *words, const lct_kernels *kernels, const lct_levels *levels) {
    int16_t features[LCT_MAX_FEATURES];
    if (words->frames < LCT_LONGEST_COMMAND &&
        lct_features_push(&words->features, &words->settings, kernels, levels, features)) {
        add_frame(words, kernels, features);
    }
}

void lct_words_drain(lct_words *words, const lct_kernels *kernels) {
    int16_t features[LCT_MAX_FEATURES];
    while (lct_features_drain(&words->features, &words->settings, kernels, features)) {
        add_frame(words, kernels, features);
    }
    lct_features_reset(&words->features, &words->settings);
}

const char *lct_words_decide(const lct_words *words, int32_t *margin) {
    const vocabulary *v = &words->vocabulary;
    const lct_word_network *network = words->network.words ? &words->network : NULL;
    const char *name = v->spelling, *best = NULL;
    int32_t unexplained = words->unexplained >> v->outside_shift, by_network = 0;
    int32_t least = INT32_MAX, rival = 0; /* No word at all is a rival too. */
    *margin = -LCT_UNREACHED;
    if (words->frames == LCT_LONGEST_COMMAND) return NULL;
    for (int word = 0; word < v->count; word++) {
        int32_t own = network ? lct_word_network_cost(network, word) : 0;
        int32_t cost = words->finished[word] + v->passage[word] + (network ? own + unexplained : 0);
        rival = lct_min(rival, lct_max(cost, least));
        if (cost < least) least = cost, best = name, by_network = own;
        while (*name++) continue;
    }
    /* The tables can take a tone for a vowel, so they may not overrule a network that hears no word. */
    *margin = v->limit - (network ? lct_max(least - rival, by_network) : least + unexplained - (rival - least));
    return *margin >= 0 ? best : NULL;
}

#endif
