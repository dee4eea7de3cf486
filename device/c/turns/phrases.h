/* Cuts a stream into phrases by level alone: stretches of one foreground sound, with no pause in them. */
#ifndef LCT_PHRASES_H
#define LCT_PHRASES_H

#include "base/constants.h"
#include "features/gate.h"

typedef struct {
    uint32_t start, end; /* Frames since the reset. */
    int32_t peak;        /* A level. */
} lct_span;

/* It starts as zeros. */
typedef struct {
    uint16_t recent[LCT_SUSTAIN]; /* The latest levels, from INT16_MIN up. */
    int32_t envelope, background; /* Likewise, as is every peak. */
    lct_span phrase;
    bool speaking;
} lct_phrases;

/* Takes frame `now` from the gate that has just heard it, or NULL if it was blank. If true, a phrase has `ended`.
 * The next one may start on the same frame. */
bool lct_phrases_step(lct_phrases *finder, const lct_gate *gate, uint32_t now, lct_span *ended);

/* Whether sound of this level is only the background to one with that peak. */
bool lct_is_behind(const lct_phrases *finder, int32_t level, int32_t peak);

#endif
