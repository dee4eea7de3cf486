/* Every speaker's similarity -> scores -> a name, or the reason for none. */
#include "base/fixed.h"
#include "recognizer/guests.h"
#include "recognizer/score.h"

/* What the scores of one utterance have in common. */
typedef struct {
    int32_t mean_q8, guest_q8, gain_q12, rival_weight_q12, rival_margin_q8, offset_q8;
} normaliser;

static lct_leaders compare(locutor *voice, int32_t *best, int32_t *similarities) {
    lct_leaders top = {INT16_MIN, INT16_MIN};
    lct_query query;
    lct_query_prepare(&query, voice);
    for (int32_t i = 0; i < voice->speaker_count; i++) {
        int32_t similarity = lct_similarity(voice, &query, voice->speakers[i]);
        if (similarities) similarities[i] = similarity;
        top.runner_up = lct_max(top.runner_up, lct_min(top.best, similarity));
        if (i == 0 || similarity > top.best) top.best = similarity, *best = i;
    }
    return top;
}

/* From the mean and spread of the similarity that a guest, heard as this clip was, would have with this speaker. */
LCT_NOINLINE static normaliser expect_guest(const locutor *voice, const locutor_speaker *likeliest) {
    const lct_rule *rule = voice->model.rule;
    lct_probes clip;
    lct_probe_clip(&clip, voice);
    lct_guests guests = lct_predict_guests(voice, &clip, likeliest);
    int32_t words_q8 = lct_speaker_view(likeliest, &voice->model).numbers->phrase ? lct_phrase_margin(rule) : 0;
    return (normaliser){
        guests.mean_q8,
        guests.mean_q8 * lct_interpolate(rule->guest_weight, voice->speaker_count) >> 12,
        lct_exp2(12 * LCT_OCTAVE - guests.log_spread),
        lct_interpolate(rule->rival_weight, voice->speaker_count),
        lct_interpolate(rule->rival_margin, voice->speaker_count) + words_q8,
        rule->odds_offset - words_q8 - (lct_max(clip.q10[LCT_NON_SPEECH], 0) * rule->non_speech_weight >> 10),
    };
}

static int32_t in_spreads(const normaliser *by, int32_t distance) {
    return (int32_t)((int64_t)distance * by->gain_q12 >> 12);
}

/* A rival well above that mean shows more in common than was predicted. One below it shows nothing. */
static int32_t score_of(const normaliser *by, int32_t similarity, int32_t rival) {
    int32_t excess = lct_clamp(in_spreads(by, rival - by->mean_q8) - by->rival_margin_q8, 0, INT16_MAX);
    return in_spreads(by, similarity - by->guest_q8) - (excess * by->rival_weight_q12 >> 12) + by->offset_q8;
}

/* Returns the two best scores. */
static lct_leaders score_speakers(locutor *voice, int32_t *best, int32_t *scores_q8) {
    lct_leaders top = compare(voice, best, scores_q8);
    normaliser by = expect_guest(voice, voice->speakers[*best]);
    for (int32_t i = 0; scores_q8 && i < voice->speaker_count; i++)
        scores_q8[i] = score_of(&by, scores_q8[i], i == *best ? top.runner_up : top.best);
    return (lct_leaders){score_of(&by, top.best, top.runner_up), score_of(&by, top.runner_up, top.best)};
}

lct_leaders lct_decide(locutor *voice, int32_t guests_per_million, locutor_result *result, int32_t *scores_q8) {
    const lct_rule *rule = voice->model.rule;
    int32_t frames = voice->statistics.frames, count = voice->speaker_count;
    *result = (locutor_result){LOCUTOR_NO_SPEECH, NULL, -1, 0, frames, NULL, -1, 0};
    if (frames == 0) return (lct_leaders){0, 0};

    lct_leaders scores = count ? score_speakers(voice, &result->best, scores_q8) : (lct_leaders){0, 0};
    /* Before it hears anything, it takes a guest to be as likely as all the speakers together. */
    uint64_t guest_odds = lct_odds(0) * (uint32_t)lct_max(count, 1), best_odds = count ? lct_odds(scores.best) : 0;
    uint64_t all_odds = guest_odds + best_odds + (count > 1 ? lct_odds(scores.runner_up) : 0);
    result->best_q15 = lct_share_q15(best_odds, all_odds);
    if (frames < rule->least_frames) {
        result->status = LOCUTOR_TOO_SHORT;
    } else if (count && scores.best > lct_threshold(rule, guests_per_million, count)) {
        result->status = LOCUTOR_MATCH;
        result->name = locutor_speaker_name(voice->speakers[result->best]);
        result->confidence_q15 = result->best_q15;
    } else {
        result->status = LOCUTOR_UNKNOWN;
        result->confidence_q15 = lct_share_q15(guest_odds, all_odds);
    }
    return scores;
}

void locutor_identify(locutor *voice, locutor_result *result, int32_t *scores_q8) {
    lct_decide(voice, voice->guests_per_million, result, scores_q8);
    if (voice->words && result->frames) result->word = lct_words_decide(voice->words, &result->word_margin);
}
