#include "turns/phrases.h"

#include "base/fixed.h"

/* The least of the latest levels, so that a click counts for nothing. */
static int32_t sustained_level(lct_phrases *finder, const lct_gate *gate, uint32_t now) {
    int32_t level = finder->recent[now % LCT_SUSTAIN] = gate ? (uint16_t)(gate->level - INT16_MIN) : 0;
    for (int i = 0; i < LCT_SUSTAIN; i++) level = lct_min(level, finder->recent[i]);
    return level;
}

/* The gate's floor lies in the gaps of a television's talk. A floor under the envelope lies on its syllables.
 * Both start afresh after digital silence. */
static void track_background(lct_phrases *finder, const lct_gate *gate, int32_t level) {
    finder->envelope = gate ? lct_max(level, finder->envelope - LCT_ENVELOPE_FALL) : 0;
    int32_t risen = finder->background ? finder->background + LCT_BACKGROUND_RISE : INT32_MAX;
    finder->background = lct_min(finder->envelope, risen);
}

bool lct_is_behind(const lct_phrases *finder, int32_t level, int32_t peak) {
    return level <=
           lct_clamp(finder->background + LCT_BACKGROUND_MARGIN, peak - LCT_WIDEST_RANGE, peak - LCT_LEAST_RANGE);
}

bool lct_phrases_step(lct_phrases *finder, const lct_gate *gate, uint32_t now, lct_span *ended) {
    lct_span *phrase = &finder->phrase;
    int32_t level = sustained_level(finder, gate, now);
    bool open = gate && gate->since_open == 0, over = false;
    track_background(finder, gate, level);
    if (finder->speaking) {
        uint32_t age = now - phrase->start;
        bool settled = age > LCT_SETTLING, onset = open && settled && level > phrase->peak + LCT_ONSET;
        if (open && !onset && !lct_is_behind(finder, level, phrase->peak)) {
            phrase->end = now + 1;
            phrase->peak = lct_clamp(level, phrase->peak, settled ? phrase->peak + LCT_PEAK_RISE : INT32_MAX);
        }
        /* The longer it lasts, the shorter the pause that ends it. */
        over = onset || age + (now + 1 - phrase->end) * (LCT_LONGEST_PHRASE / LCT_PHRASE_PAUSE) >= LCT_LONGEST_PHRASE;
        if (over) *ended = *phrase, finder->speaking = false;
    }
    if (open && !finder->speaking) *phrase = (lct_span){now, now + 1, level}, finder->speaking = true;
    return over;
}
