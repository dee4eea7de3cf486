/* What the turns just before say of the next one: it gets a higher guest rate, or a lower. */
#ifndef LCT_RECENT_TURNS_H
#define LCT_RECENT_TURNS_H

#include "base/fixed.h"
#include "model/rule.h"

/* What some speech shows of its speaker. */
typedef struct {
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

static inline int32_t frames_left(const lct_recent_name *name, uint32_t now) {
    uint32_t left = name->until - now;
    return left <= LCT_FOLLOW_UP ? (int32_t)left : 0;
}

static inline bool follows_unknown(const lct_recent_turns *recent, uint32_t now, int32_t peak) {
    int32_t louder = peak - recent->last_peak;
    return now - recent->last_answer < LCT_FOLLOW_UP && lct_max(louder, -louder) <= LCT_LEAST_RANGE;
}

/* The end of a sentence, after a pause or a false change of speaker, cannot contradict its start. */
static inline bool is_scrap(const lct_recent_turns *recent, uint32_t start, const lct_evidence *speech) {
    return speech->frames < LCT_SCRAP && (int32_t)(start - recent->last_answer) < LCT_SCRAP &&
           speech->peak - recent->last_peak <= LCT_LEAST_RANGE;
}

static inline void remember_name(lct_recent_turns *recent, uint32_t now, int32_t peak, int32_t speaker) {
    lct_recent_name *place = recent->names;
    for (lct_recent_name *name = place; name < recent->names + LCT_RECENT_NAMES && place->speaker != speaker; name++) {
        if (name->speaker == speaker || frames_left(name, now) < frames_left(place, now)) place = name;
    }
    *place = (lct_recent_name){speaker, now + LCT_FOLLOW_UP};
    recent->named_peak = peak;
}

static inline void remember_turn(lct_recent_turns *recent, uint32_t now, int32_t peak, bool named) {
    if (named || !follows_unknown(recent, now, peak)) recent->unknown_turns = 0;
    if (!named) recent->unknown_turns = lct_min(recent->unknown_turns + 1, LCT_UNKNOWN_TURNS);
    recent->last_peak = peak, recent->last_answer = now;
}

/* A television or music that goes on has many tries at a name, so it gets a lower rate. So does a sound
 * that was only the background to those who were just named.
 *
 * Those who were just named are likely to speak again, so they share half as many guests again. In a short follow-up
 * the latest has them all. Each name draws only its part of the guests, so a larger home affords them more. */
static inline int32_t guest_rate_after(const lct_recent_turns *recent, uint32_t now, const lct_evidence *speech,
                                       int32_t rate, int32_t speakers) {
    int32_t own = 0, latest = 0, names = 0;
    for (const lct_recent_name *name = recent->names; name < recent->names + LCT_RECENT_NAMES; name++) {
        int32_t left = frames_left(name, now);
        if (left && name->speaker == speech->best) own = left;
        latest = lct_max(latest, left), names += left > 0;
    }
    bool goes_on = recent->unknown_turns == LCT_UNKNOWN_TURNS && follows_unknown(recent, now, speech->peak);
    bool is_behind = names && recent->named_peak - speech->peak > LCT_LEAST_RANGE;
    if (goes_on || is_behind) return lct_max(rate / LCT_UNKNOWN_STRICTNESS, 1);
    if (!own) return rate;
    if (own == latest && speech->frames < LCT_SHORT_FOLLOW_UP) names = 1;
    int32_t more = lct_divide(rate * lct_min(speakers, 2 * LCT_RECENT_NAMES), 2 * names);
    return lct_min(rate + more, LCT_MILLION);
}

#endif
