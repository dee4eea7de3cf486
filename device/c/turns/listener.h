/* What a recogniser needs only for an endless stream. */
#ifndef LCT_LISTENER_H
#define LCT_LISTENER_H

#include "features/statistics.h"
#include "turns/phrases.h"
#include "turns/recent_turns.h"

/* It lies in the caller's memory. */
typedef struct {
    lct_statistics held;
    const char *word; /* The turn's, if `word_known`. */
    int32_t word_margin;
    uint32_t now, next_try; /* Frames since the reset. */
    lct_phrases phrases;
    lct_span turn;
    lct_evidence of_turn;
    lct_recent_turns recent;
    bool holding, word_known;
    bool answered;  /* The next final event has had its early one. */
    bool confirmed; /* The phrase has a name by itself, and joins any turn that is held. */
} lct_listener;

#ifndef LOCUTOR_NO_LISTENING

/* The arena is aligned to 8 bytes, and stays so. */
lct_listener *lct_listener_alloc(const lct_table_settings *tables, lct_arena *arena);
void lct_listener_reset(lct_listener *listener);

/* For when the speakers' places change. */
void lct_listener_forget_names(lct_listener *listener);

#else /* This build has none of the code or its memory. */

#define lct_listener_alloc(tables, arena) NULL
#define lct_listener_reset(listener) (void)0
#define lct_listener_forget_names(listener) (void)0

#endif
#endif
