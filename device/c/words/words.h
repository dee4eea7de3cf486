/* Levels -> a codeword in each stream, and a network -> Viterbi through every word -> the word, or none. */
#ifndef LCT_WORDS_H
#define LCT_WORDS_H

#include "features/cepstra.h"

#define LCT_WORDS_TAG LCT_TAG('W', 'O', 'R', 'D')

/* It lies in the caller's memory, and only if the model has words. */
typedef struct lct_words lct_words;

#ifndef LOCUTOR_NO_WORDS

/* Checks the sections of words that come next, and steps over them. */
bool lct_words_check(lct_reader *model, int bands);

/* `sections` have been checked, and the arena is aligned for pointers. */
lct_words *lct_words_alloc(const uint8_t *sections, int bands, lct_arena *arena);
void lct_words_reset(lct_words *words);

/* Starts on other speech in the same room, from the frames that the gate has yet to judge. */
void lct_words_forget(lct_words *words);
void lct_words_push(lct_words *words, const lct_kernels *kernels, const lct_levels *levels);

/* Takes in the frames that the feature stage still holds, and starts that stage afresh. */
void lct_words_drain(lct_words *words, const lct_kernels *kernels);

/* The word or NULL. `margin` gets how far the best one's rejection score is within the model's limit. */
const char *lct_words_decide(const lct_words *words, int32_t *margin);

#else /* This build has none of the code, and takes a model as if it had no words. */

static inline bool lct_words_check(lct_reader *model, int bands) {
    (void)bands;
    lct_read_section(model, LCT_WORDS_TAG);
    return lct_read_section(model, LCT_TAG('F', 'E', 'A', 'T')).ok;
}

#define lct_words_alloc(sections, bands, arena) NULL
#define lct_words_reset(words) (void)0
#define lct_words_forget(words) (void)0
#define lct_words_push(words, kernels, levels) (void)0
#define lct_words_drain(words, kernels) (void)0
#define lct_words_decide(words, margin) NULL

#endif
#endif
