/* What speech shows of its channel: linear measures of the square roots of the codewords' shares of the frames,
 * of its coordinates along the nuisance directions, and of its shortness. Each is in Q10. */
#ifndef LCT_PROBES_H
#define LCT_PROBES_H

#include "speaker.h"
#include "state.h"

/* The first three. Each is positive if it is so. */
enum { LCT_NON_SPEECH, LCT_NOISY, LCT_NARROW_BAND };

typedef struct {
    int16_t q10[LCT_MAX_PROBES];
} lct_probes;

/* Puts the coordinates of what the recogniser has heard into its scratch, after a value for each codeword. */
lct_supervector lct_clip_supervector(locutor *voice);

/* Of what the recogniser has heard, after lct_clip_supervector. Both overwrite the scratch. */
void lct_probe_clip(lct_probes *probes, const locutor *voice);
void lct_probe_speaker(lct_probes *probes, const locutor *voice, const locutor_speaker *speaker);

#endif
