/* Residual sums -> a speaker's slopes, and back. */
#ifndef LCT_VOICEPRINT_H
#define LCT_VOICEPRINT_H

#include "model/speaker.h"
#include "recognizer/state.h"

/* Adds to the sums those that made an earlier record. */
void lct_recall_sums(locutor *voice, const lct_speaker *earlier);

/* Fills in a blank record, and uses up the sums. */
void lct_write_slopes(locutor *voice, const lct_speaker *blank);

#endif
