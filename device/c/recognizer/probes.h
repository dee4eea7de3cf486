/* What speech shows of its channel: linear measures, in Q10, of the inputs that model.h lists. */
#ifndef LCT_PROBES_H
#define LCT_PROBES_H

#include "model/speaker.h"
#include "recognizer/state.h"

/* The first three. Each is positive if it is so. */
enum { LCT_NON_SPEECH, LCT_NOISY, LCT_NARROW_BAND };

typedef struct {
    int16_t q10[LCT_MAX_PROBES];
} lct_probes;

/* The scratch holds the inputs. */
static inline int16_t *lct_nuisance_inputs(const locutor *voice) {
    return voice->scratch + voice->model.tables.codewords;
}

/* Writes the inputs for what the recogniser has heard, but for the codewords', and returns its supervector. */
lct_supervector lct_describe_clip(locutor *voice);

/* Of what the recogniser has heard, after lct_describe_clip. Both overwrite the scratch. */
void lct_probe_clip(lct_probes *probes, const locutor *voice);
void lct_probe_speaker(lct_probes *probes, const locutor *voice, const locutor_speaker *speaker);

#endif
