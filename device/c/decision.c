/* Every speaker's score -> a name, or the reason for none. */
#include "fixed.h"
#include "score.h"

typedef struct {
    int32_t best_score;
    uint64_t odds;
} tally;

static int32_t mean_of_others(int64_t total, int32_t own, int32_t count) {
    return (int32_t)((total - own) * lct_divide(1 << 20, lct_max(count - 1, 1)) >> 20);
}

/* With slopes, a score depends on the others'. Without room to keep them, it works each likeness out twice. */
static tally score_speakers(locutor *voice, int32_t *best, int32_t *scores_q8) {
    const lct_model *model = &voice->model;
    int32_t count = voice->speaker_count;
    int64_t total = 0;
    uint32_t noisiness = 0;
    lct_query query;
    lct_query_prepare(&query, voice);
    for (int32_t i = 0; model->slopes.directions && i < count; i++) {
        lct_speaker speaker = lct_speaker_view(voice->speakers[i], model);
        int32_t likeness = lct_likeness_q15(voice, &query, &speaker);
        if (scores_q8) scores_q8[i] = likeness;
        total += likeness;
        noisiness += (uint32_t)speaker.numbers->noisiness;
    }

    tally all = {INT32_MIN, 0};
    for (int32_t i = 0; i < count; i++) {
        lct_speaker speaker = lct_speaker_view(voice->speakers[i], model);
        int32_t raw = model->slopes.directions && scores_q8 ? scores_q8[i] : lct_likeness_q15(voice, &query, &speaker);
        if (model->slopes.directions) {
            int32_t own = speaker.numbers->noisiness;
            raw -= lct_baseline_q15(model->rule, &query, mean_of_others(total, raw, count), own,
                                    noisiness - (uint32_t)own);
        }
        int32_t score = lct_calibrate(model->rule, raw, voice->statistics.frames, speaker.numbers->frames);
        if (scores_q8) scores_q8[i] = score;
        if (score > all.best_score) all.best_score = score, *best = i;
        all.odds += lct_odds(score);
    }
    return all;
}

void lct_decide(locutor *voice, int32_t guests_per_million, locutor_result *result, int32_t *scores_q8) {
    const lct_rule *rule = voice->model.rule;
    int32_t frames = voice->statistics.frames, count = voice->speaker_count;
    *result = (locutor_result){LOCUTOR_NO_SPEECH, NULL, -1, 0, frames, NULL, -1};
    if (frames == 0) return;

    tally speakers = score_speakers(voice, &result->best, scores_q8);
    /* Before it hears anything, it takes a guest to be as likely as all the speakers together. */
    uint64_t guest_odds = lct_odds(0) * (uint32_t)lct_max(count, 1), all_odds = guest_odds + speakers.odds;
    if (frames < rule->least_frames) {
        result->status = LOCUTOR_TOO_SHORT;
    } else if (count && speakers.best_score > lct_threshold(rule, guests_per_million, count)) {
        result->status = LOCUTOR_MATCH;
        result->name = locutor_speaker_name(voice->speakers[result->best]);
        result->confidence_q15 = lct_share_q15(lct_odds(speakers.best_score), all_odds);
    } else {
        result->status = LOCUTOR_UNKNOWN;
        result->confidence_q15 = lct_share_q15(guest_odds, all_odds);
    }
}

void locutor_identify(locutor *voice, locutor_result *result, int32_t *scores_q8) {
    lct_decide(voice, voice->guests_per_million, result, scores_q8);
    if (voice->words && result->frames) result->word = lct_words_decide(voice->words, &result->word_margin);
}
