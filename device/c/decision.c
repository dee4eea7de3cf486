/* Every speaker's score -> a name, or the reason for none. */
#include "score.h"

void lct_decide(locutor *voice, int32_t guests_per_million, locutor_result *result, int32_t *scores_q8) {
    const lct_rule *rule = voice->model.rule;
    int32_t frames = voice->statistics.frames, count = voice->speaker_count, best_score = INT32_MIN;
    *result = (locutor_result){LOCUTOR_NO_SPEECH, NULL, -1, 0, frames};
    if (frames == 0) return;

    /* Before it hears anything, it takes a guest to be as likely as all the speakers together. */
    uint64_t guest_odds = lct_odds(0) * (uint32_t)(count ? count : 1), all_odds = guest_odds;
    lct_query query = lct_query_prepare(voice);
    for (int32_t i = 0; i < count; i++) {
        lct_speaker speaker = lct_speaker_view(voice->speakers[i], &voice->model.tables);
        int32_t score =
            lct_calibrate(rule, lct_raw_score_q15(voice, &query, &speaker), frames, speaker.frames);
        if (scores_q8) scores_q8[i] = score;
        if (score > best_score) best_score = score, result->best = i;
        all_odds += lct_odds(score);
    }

    if (frames < rule->least_frames) {
        result->status = LOCUTOR_TOO_SHORT;
    } else if (count && best_score > lct_threshold(rule, guests_per_million, count)) {
        result->status = LOCUTOR_MATCH;
        result->name = locutor_speaker_name(voice->speakers[result->best]);
        result->confidence_q15 = lct_share_q15(lct_odds(best_score), all_odds);
    } else {
        result->status = LOCUTOR_UNKNOWN;
        result->confidence_q15 = lct_share_q15(guest_odds, all_odds);
    }
}

void locutor_identify(locutor *voice, locutor_result *result, int32_t *scores_q8) {
    lct_decide(voice, voice->guests_per_million, result, scores_q8);
}
