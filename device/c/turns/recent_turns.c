#include "turns/recent_turns.h"

#include "base/fixed.h"

static int32_t frames_left(const lct_recent_name *name, uint32_t now) {
    uint32_t left = name->until - now;
    return left <= LCT_FOLLOW_UP ? (int32_t)left : 0;
}

static bool follows_unknown(const lct_recent_turns *recent, uint32_t now, int32_t peak) {
    int32_t louder = peak - recent->last_peak;
    return now - recent->last_answer < LCT_FOLLOW_UP && lct_max(louder, -louder) <= LCT_LEAST_RANGE;
}

bool lct_is_scrap(const lct_recent_turns *recent, const lct_evidence *speech) {
    return speech->frames < LCT_SCRAP && (int32_t)(speech->start - recent->last_answer) < LCT_SCRAP &&
           speech->peak - recent->last_peak <= LCT_LEAST_RANGE;
}

void lct_remember_name(lct_recent_turns *recent, uint32_t now, int32_t peak, int32_t speaker) {
    lct_recent_name *place = recent->names;
    for (lct_recent_name *name = place; name < recent->names + LCT_RECENT_NAMES && place->speaker != speaker; name++) {
        if (name->speaker == speaker || frames_left(name, now) < frames_left(place, now)) place = name;
    }
    *place = (lct_recent_name){speaker, now + LCT_FOLLOW_UP};
    recent->named_peak = peak;
}

void lct_remember_turn(lct_recent_turns *recent, uint32_t now, int32_t peak, bool named) {
    if (named || !follows_unknown(recent, now, peak)) recent->unknown_turns = 0;
    if (!named) recent->unknown_turns = lct_min(recent->unknown_turns + 1, LCT_UNKNOWN_TURNS);
    recent->last_peak = peak, recent->last_answer = now;
}

int32_t lct_guest_rate_after(const lct_recent_turns *recent, uint32_t now, const lct_evidence *speech,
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
    /* A turn that began before the last was answered may hold some of that voice. */
    if (!own || (int32_t)(speech->start - recent->last_answer) < 0) return rate;
    if (own == latest && speech->frames < LCT_SHORT_FOLLOW_UP) names = 1;
    int32_t more = lct_divide(rate * lct_min(speakers, 2 * LCT_RECENT_NAMES), 2 * names);
    return lct_min(rate + more, LCT_MILLION);
}
