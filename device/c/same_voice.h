/* Whether some speech may be a speaker's, by the model's own calibration. */
#ifndef LCT_SAME_VOICE_H
#define LCT_SAME_VOICE_H

#include "speaker.h"
#include "state.h"

/* Adds a record to the statistics, so that they can be scored and written even if they hold nothing else. */
void lct_join(locutor *voice, const locutor_speaker *speaker);

/* False where a made-up record has given more counts than its frames hold, which could overflow a score. */
bool lct_can_be_scored(const locutor *voice);

/* By how many bits the speech in `voice`, which it then forgets, passes as this speaker's. Short speech does less
 * harm if it is another's, and is what users add when it has been misjudged, so it needs less. */
int32_t lct_margin_q8(locutor *voice, const locutor_speaker *speaker);

static inline bool lct_may_be(locutor *voice, const locutor_speaker *speaker) {
    return lct_margin_q8(voice, speaker) >= 0;
}

#endif
