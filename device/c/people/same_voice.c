#include "people/same_voice.h"

#include "base/fixed.h"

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

static int32_t lenient_rate(int32_t frames, int32_t enough) {
    int64_t guests = (int64_t)LCT_SAME_VOICE_GUESTS * enough / lct_clamp(frames, 1, enough);
    return guests < LCT_MOST_LENIENT_GUESTS ? (int32_t)guests : LCT_MOST_LENIENT_GUESTS;
}

bool lct_may_be(locutor *voice, const locutor_speaker *speaker) {
    int32_t frames = lct_min(voice->statistics.frames, lct_speaker_frames(speaker, &voice->model));
    return lct_passes(voice, speaker, lenient_rate(frames, voice->model.rule->wanted_enrolment));
}

/* A phrase is a full enrolment for more takes of it. For other speech it proves no more than one take does. */
static bool may_join(locutor *voice, const lct_version *version, bool are_takes) {
    int32_t frames = voice->statistics.frames, known = lct_speaker_frames(version->record, &voice->model);
    int32_t wanted = voice->model.rule->wanted_enrolment, proof = lct_min(frames, known);
    if (frames < LCT_SEGMENT_FRAMES && LCT_SLIGHT_SHARE * frames < known) return lct_forget(voice), true;
    if (version->takes && are_takes) wanted = lct_min(known, wanted);
    if (version->takes && !are_takes) proof = lct_min(frames, known / version->takes);
    return lct_passes(voice, version->record, lenient_rate(proof, wanted));
}

bool lct_belongs(locutor *voice, const lct_history *history, const lct_version *addition) {
    const lct_version *present = lct_present(history);
    for (const lct_version *before = present;; before--) {
        for (const lct_version *each = before + 1; each <= present; each++) lct_join(voice, each->added);
        lct_join(voice, addition->added);
        if (!may_join(voice, before, addition->takes > 0)) return false;
        if (before == history->versions || before->change != LCT_CHECKED || !before->added) return true;
        if (lct_speaker_frames(before->added, &voice->model) >= voice->model.rule->wanted_enrolment) return true;
    }
}

int32_t lct_find_voice(locutor *voice, const locutor_speaker *record, const locutor_speaker *const *list,
                       int32_t count) {
    locutor_result result = {.best = -1};
    for (int32_t place = 0; place < count; place++) {
        if (lct_same_record(record, list[place])) return place;
    }
    lct_join(voice, record);
    locutor_set_speakers(voice, list, (size_t)count);
    if (lct_can_be_scored(voice)) lct_decide(voice, LCT_SAME_PERSON_GUESTS, &result, NULL);
    return result.best >= 0 && lct_passes(voice, list[result.best], LCT_SAME_PERSON_GUESTS) ? result.best : -1;
}
