/* Predicts the similarity that a guest would have, heard as a clip was, with a speaker. */
#ifndef LCT_GUESTS_H
#define LCT_GUESTS_H

#include "recognizer/probes.h"

typedef struct {
    int32_t mean_q8, log_spread;
} lct_guests;

/* It overwrites the scratch. */
lct_guests lct_predict_guests(const locutor *voice, const lct_probes *clip, const locutor_speaker *speaker);

#endif
