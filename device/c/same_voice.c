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

int32_t lct_score_q8(locutor *voice, const locutor_speaker *speaker) {
    int32_t score = CERTAIN;
    if (lct_can_be_scored(voice)) {
        locutor_result result;
        locutor_set_speakers(voice, &speaker, 1);
        lct_decide(voice, LCT_SAME_VOICE_GUESTS, &result, &score);
        locutor_set_speakers(voice, NULL, 0);
    }
    lct_forget(voice);
    return score;
}

bool lct_passes(locutor *voice, const locutor_speaker *speaker, int32_t guests_per_million) {
    return lct_score_q8(voice, speaker) > lct_threshold(voice->model.rule, guests_per_million, 1);
}

bool lct_may_be(locutor *voice, const locutor_speaker *speaker) {
    int32_t wanted = voice->model.rule->wanted_enrolment;
    int32_t frames = lct_min(voice->statistics.frames, lct_speaker_view(speaker, &voice->model).numbers->frames);
    int64_t guests = (int64_t)LCT_SAME_VOICE_GUESTS * wanted / lct_min(frames, wanted);
    return lct_passes(voice, speaker, guests < LCT_MOST_LENIENT_GUESTS ? (int32_t)guests : LCT_MOST_LENIENT_GUESTS);
}
