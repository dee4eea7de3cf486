/* Whether some speech may be a speaker's, by the model's own calibration. */
#ifndef LCT_SAME_VOICE_H
#define LCT_SAME_VOICE_H

#include "people/history.h"
#include "recognizer/state.h"

/* Adds a record to the statistics, so that they can be scored and written even if they hold nothing else. */
void lct_join(locutor *voice, const locutor_speaker *speaker);

/* False where a made-up record has given more counts than its frames hold, which could overflow a score. */
bool lct_can_be_scored(const locutor *voice);

/* The score of the speech in `voice`, which it then forgets, with this speaker alone. */
int32_t lct_score_q8(locutor *voice, const locutor_speaker *speaker);

/* Likewise, whether it passes at a guest rate. */
bool lct_passes(locutor *voice, const locutor_speaker *speaker, int32_t guests_per_million);

/* Likewise at a rate that rises as the speech, or the speaker's, gets shorter. Little speech proves little, does
 * less harm if it is another's, and is what users add when it has been misjudged. */
bool lct_may_be(locutor *voice, const locutor_speaker *speaker);

/* Whether an addition may be the person's: by itself, and together with each run of short ones that it ends, against
 * their voice as it was before that run. `voice` has heard nothing. */
bool lct_belongs(locutor *voice, const lct_history *history, const lct_version *addition);

/* The place of someone in the list whose voice this surely is, or -1. `voice` has heard nothing. */
int32_t lct_find_voice(locutor *voice, const locutor_speaker *record, const locutor_speaker *const *list,
                       int32_t count);

#endif
