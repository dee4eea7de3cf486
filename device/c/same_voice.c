#include "same_voice.h"

#include "fixed.h"

enum { CERTAIN = 1 << 20 };

void lct_join(locutor *voice, const locutor_speaker *speaker) {
    lct_recall(voice, speaker);
    voice->statistics.counts[0] = lct_max(voice->statistics.counts[0], 1);
}

bool lct_can_be_scored(const locutor *voice) {
    int64_t shares = 0;
    for (int k = 0; k < voice->model.tables.codewords; k++) shares += voice->statistics.counts[k];
    return 2 * shares <= (int64_t)3 * LCT_SHARES * voice->statistics.frames;
}

int32_t lct_margin_q8(locutor *voice, const locutor_speaker *speaker) {
    const lct_rule *rule = voice->model.rule;
    int32_t frames = voice->statistics.frames, score = CERTAIN;
    if (lct_can_be_scored(voice)) {
        locutor_result result;
        locutor_set_speakers(voice, &speaker, 1);
        lct_decide(voice, LCT_SAME_VOICE_GUESTS, &result, &score);
        locutor_set_speakers(voice, NULL, 0);
    }
    lct_forget(voice);
    int32_t leniency = lct_max(lct_log2((uint32_t)rule->wanted_enrolment) - lct_log2((uint32_t)frames), 0);
    return score + leniency - lct_threshold(rule, LCT_SAME_VOICE_GUESTS, 1);
}
