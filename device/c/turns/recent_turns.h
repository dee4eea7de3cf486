/* What the turns just before say of the next one: it gets a higher guest rate, or a lower. */
#ifndef LCT_RECENT_TURNS_H
#define LCT_RECENT_TURNS_H

#include "model/rule.h"

/* What some speech shows of its speaker. */
typedef struct {
    uint32_t start;
    int32_t frames, peak, best;
    lct_leaders scores;
} lct_evidence;

typedef struct {
    int32_t speaker;
    uint32_t until;
} lct_recent_name;

/* It starts as zeros. Times are frames since the reset. */
typedef struct {
    lct_recent_name names[LCT_RECENT_NAMES];
    int32_t unknown_turns;         /* Those in a row that were unknown and about as loud. */
    int32_t last_peak, named_peak; /* Of the last turn, and of the last whose name is remembered. */
    uint32_t last_answer;
} lct_recent_turns;

/* The end of a sentence, after a pause or a false change of speaker, cannot contradict its start. */
bool lct_is_scrap(const lct_recent_turns *recent, const lct_evidence *speech);

void lct_remember_name(lct_recent_turns *recent, uint32_t now, int32_t peak, int32_t speaker);

void lct_remember_turn(lct_recent_turns *recent, uint32_t now, int32_t peak, bool named);

/* A television or music that goes on has many tries at a name, so it gets a lower rate. So does a sound
 * that was only the background to those who were just named.
 *
 * Those who were just named are likely to speak again, so they share half as many guests again. In a short follow-up
 * the latest has them all. Each name draws only its part of the guests, so a larger home affords them more. */
int32_t lct_guest_rate_after(const lct_recent_turns *recent, uint32_t now, const lct_evidence *speech,
                             int32_t rate, int32_t speakers);

#endif
