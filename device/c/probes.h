/* What speech shows of its channel: linear measures of the square roots of the codewords' shares of the frames,
 * and of its coordinates along the nuisance directions. Each is in Q10. */
#ifndef LCT_PROBES_H
#define LCT_PROBES_H

#include "speaker.h"
#include "state.h"

/* The first three are positive if it is so. Each trait is something that a channel may have, if positive. */
enum {
    LCT_NON_SPEECH,
    LCT_NOISY,
    LCT_NARROW_BAND,
    LCT_CLIP_MEAN,
    LCT_SPEAKER_MEAN,
    LCT_CLIP_SPREAD,
    LCT_SPEAKER_SPREAD,
    LCT_FIRST_TRAIT
};

typedef struct {
    int16_t q10[LCT_MAX_PROBES];
} lct_probes;

/* Puts the coordinates of what the recogniser has heard into its scratch, after a value for each codeword. */
lct_vector lct_locate(locutor *voice);

/* Of what the recogniser has heard, after lct_locate. Both overwrite the scratch. */
void lct_probe_clip(lct_probes *probes, const locutor *voice);
void lct_probe_speaker(lct_probes *probes, const locutor *voice, const locutor_speaker *speaker);

#endif
