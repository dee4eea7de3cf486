/* Joins the phrases of an endless stream into turns, each of one speaker, and answers for each turn.
 *
 * The recogniser's own statistics are the current phrase's. Those of the turn before it are held aside. */
#include "base/fixed.h"
#include "recognizer/state.h"

#ifndef LOCUTOR_NO_LISTENING

/* What one call of locutor_listen works on. */
typedef struct {
    locutor *voice;
    lct_listener *listener;
    locutor_event *event;
    int32_t *scores_q8;
} call;

static int32_t guest_rate_for(const locutor *voice, const lct_evidence *speech) {
    const lct_listener *listener = voice->listener;
    return lct_guest_rate_after(&listener->recent, listener->now, speech, voice->guests_per_million,
                                voice->speaker_count);
}

static int32_t threshold(const locutor *voice, int32_t guests_per_million) {
    return lct_threshold(voice->model.rule, guests_per_million, voice->speaker_count);
}

static void swap_speech(locutor *voice) {
    lct_statistics own = voice->statistics;
    voice->statistics = voice->listener->held, voice->listener->held = own;
    if (voice->encoder) lct_encoder_swap(voice->encoder, voice->kernels);
}

/* Leaves in the event what an early answer would say. */
static lct_evidence score_speech(const call *c, const lct_span *span) {
    locutor_result *result = &c->event->result;
    if (c->voice->encoder) lct_encoder_ask(c->voice->encoder, span->start, span->end, false);
    lct_leaders scores = lct_decide(c->voice, LCT_MILLION, result, c->scores_q8);
    return (lct_evidence){span->start, result->frames, span->peak, result->best, scores};
}

static bool can_be_decided(const locutor *voice, const lct_evidence *speech) {
    return speech->best >= 0 && speech->frames >= voice->model.rule->least_frames;
}

static bool is_sure(const locutor *voice, const lct_evidence *speech) {
    int32_t rate = lct_max(lct_divide(guest_rate_for(voice, speech), LCT_EARLY_STRICTNESS), 1);
    return can_be_decided(voice, speech) && speech->scores.best > threshold(voice, rate);
}

/* The log odds of two speakers against one, each by its best explanation. Zero is a guest. A runner-up's score bounds
 * that of the other side's best speaker. */
static int32_t odds_of_change(const locutor *voice, const lct_evidence *one, const lct_evidence *other) {
    if (!can_be_decided(voice, one) || !can_be_decided(voice, other)) return 0;
    int32_t even = threshold(voice, LCT_CHANGE_GUESTS);
    lct_leaders a = one->scores, b = other->scores;
    int32_t same = one->best == other->best ? a.best + b.best : lct_max(a.best + b.runner_up, a.runner_up + b.best);
    return lct_max(a.best - even, 0) + lct_max(b.best - even, 0) - lct_max(same - 2 * even, 0);
}

static bool starts_new_turn(const call *c, const lct_span *phrase, const lct_evidence *speech, int32_t margin) {
    const lct_listener *listener = c->listener;
    if (phrase->start - listener->turn.start > LCT_LONGEST_TURN - LCT_LONGEST_PHRASE) return true;
    int32_t louder = phrase->peak - listener->turn.peak,
            softer_frames = (louder > 0 ? &listener->of_turn : speech)->frames;
    if (lct_max(louder, -louder) > LCT_LEAST_RANGE && softer_frames >= LCT_LONGEST_BREATH) return true;
    if (phrase->start - listener->turn.end < LCT_PHRASE_PAUSE) margin += LCT_CHANGE_PENALTY;
    return odds_of_change(c->voice, &listener->of_turn, speech) > LCT_CHANGE_ODDS + margin;
}

static bool is_background(const lct_listener *listener, const lct_span *phrase) {
    return listener->holding && !listener->confirmed &&
           lct_is_behind(&listener->phrases, phrase->peak, listener->turn.peak);
}

static void report(const call *c, locutor_event_kind kind, uint32_t start, uint32_t end) {
    c->event->kind = kind, c->event->start = start, c->event->end = end;
}

static void answer_early(const call *c, uint32_t start, uint32_t end) {
    if (!c->listener->answered) report(c, LOCUTOR_EARLY, start, end);
    c->listener->answered = true;
}

/* The word decoder runs on, so a turn takes its word before other sound can reach it. */
static void take_word(const call *c) {
    lct_listener *listener = c->listener;
    if (listener->word_known) return;
    listener->word = NULL, listener->word_margin = -1, listener->word_known = true;
    if (c->voice->words) listener->word = lct_words_decide(c->voice->words, &listener->word_margin);
}

/* A phrase that was too short or soft to join the turn may still have been the end of its word. */
static void retake_word(const call *c) {
    lct_listener *listener = c->listener;
    int32_t margin = -1;
    const char *word = lct_words_decide(c->voice->words, &margin);
    if (word && margin > listener->word_margin) listener->word = word, listener->word_margin = margin;
}

static void drop_turn(const call *c) { c->listener->holding = c->listener->answered = false; }

static void end_turn(const call *c) {
    locutor *voice = c->voice;
    lct_listener *listener = c->listener;
    locutor_result *result = &c->event->result;
    if (voice->words && !listener->word_known) lct_words_drain(voice->words, voice->kernels);
    take_word(c);
    swap_speech(voice);
    if (voice->encoder) lct_encoder_ask(voice->encoder, listener->turn.start, listener->turn.end, true);
    lct_leaders scores = lct_decide(voice, guest_rate_for(voice, &listener->of_turn), result, c->scores_q8);
    swap_speech(voice);
    result->word = listener->word, result->word_margin = listener->word_margin;
    /* A name that needed the allowance does not renew it, or a guest could keep one. */
    if (result->name && scores.best > threshold(voice, voice->guests_per_million))
        lct_remember_name(&listener->recent, listener->now, listener->turn.peak, result->best);
    if (!result->name && lct_is_scrap(&listener->recent, &listener->of_turn)) {
        result->status = LOCUTOR_TOO_SHORT, result->confidence_q15 = 0;
    } else {
        lct_remember_turn(&listener->recent, listener->now, listener->turn.peak, result->name != NULL);
    }
    report(c, LOCUTOR_FINAL, listener->turn.start, listener->turn.end);
    drop_turn(c);
    if (voice->words) lct_words_forget(voice->words);
}

/* The phrase becomes the turn, or more of it. */
static void hold(const call *c, const lct_span *phrase, const lct_evidence *speech) {
    locutor *voice = c->voice;
    lct_listener *listener = c->listener;
    if (listener->holding) {
        lct_statistics_merge(&voice->statistics, &voice->model.tables, &listener->held);
        if (voice->encoder) lct_encoder_merge(voice->encoder);
        listener->turn.end = phrase->end, listener->turn.peak = lct_max(listener->turn.peak, phrase->peak);
        listener->of_turn = score_speech(c, &listener->turn);
    } else {
        listener->turn = *phrase, listener->of_turn = *speech;
    }
    listener->holding = true, listener->word_known = false;
    swap_speech(voice);
}

/* With `last` there can be only one more event, so a phrase joins the turn or is left out. */
static void end_phrase(const call *c, const lct_span *phrase, bool last) {
    lct_listener *listener = c->listener;
    lct_drain(c->voice);
    if (listener->confirmed ||
        (c->voice->statistics.frames >= LCT_SHORTEST_PHRASE && !is_background(listener, phrase))) {
        bool undecided = listener->holding && !listener->confirmed;
        lct_evidence speech = {0};
        if (undecided || !listener->holding) speech = score_speech(c, phrase);
        if (undecided && starts_new_turn(c, phrase, &speech, last ? LCT_CHANGE_PENALTY : 0)) end_turn(c);
        hold(c, phrase, &speech);
        if (!c->event->kind && !last && is_sure(c->voice, &listener->of_turn))
            answer_early(c, listener->turn.start, listener->turn.end);
    } else if (listener->holding) {
        if (c->voice->words && listener->word_known) retake_word(c);
    } else if (c->voice->words && !listener->phrases.speaking) {
        lct_words_forget(c->voice->words); /* What a louder sound has cut short may be the start of its word. */
    }
    listener->confirmed = false;
    lct_forget(c->voice);
}

/* Looks at a phrase that goes on, for a name or a change of speaker that need not wait for its end. */
static void try_phrase(const call *c, const lct_span *phrase) {
    lct_listener *listener = c->listener;
    listener->next_try = listener->now + LCT_EARLY_STEP;
    if (c->voice->statistics.frames < c->voice->model.rule->least_frames || is_background(listener, phrase)) return;
    lct_evidence speech = score_speech(c, phrase);
    bool sure = is_sure(c->voice, &speech);
    if (listener->holding && starts_new_turn(c, phrase, &speech, sure ? 0 : LCT_CHANGE_PENALTY)) {
        end_turn(c);
        if (sure) listener->next_try = listener->now + 1;
    } else if (sure) {
        listener->confirmed = true;
        answer_early(c, listener->holding ? listener->turn.start : phrase->start, phrase->end);
    }
}

static void step(const call *c, const lct_gate *gate) {
    lct_listener *listener = c->listener;
    lct_phrases *phrases = &listener->phrases;
    const lct_span *phrase = &phrases->phrase, *turn = &listener->turn;
    lct_span ended;
    uint32_t now = listener->now++;
    if (lct_phrases_step(phrases, gate, now, &ended)) end_phrase(c, &ended, false);
    if (phrases->speaking && phrase->start == now) {
        listener->next_try = listener->now + LCT_EARLY_STEP;
        if (listener->holding) take_word(c);
    }
    if (c->event->kind || listener->confirmed) return;

    if (listener->holding) {
        bool paused = listener->now - turn->end >= LCT_PAUSE;
        if (!phrases->speaking) {
            if (paused && !(gate && gate->loud_run)) end_turn(c);
        } else if (lct_is_behind(phrases, turn->peak, phrase->peak)) {
            if (listener->answered || listener->of_turn.frames >= LCT_LONGEST_BREATH) {
                end_turn(c);
            } else {
                drop_turn(c);
            }
        } else if (paused && now - phrase->start > LCT_ATTACK && is_background(listener, phrase)) {
            end_turn(c);
        }
    }
    if (!c->event->kind && phrases->speaking && (int32_t)(listener->now - listener->next_try) >= 0)
        try_phrase(c, phrase);
}

size_t locutor_listen(locutor *voice, const int16_t *pcm, size_t count, locutor_event *event, int32_t *scores_q8) {
    const call c = {voice, voice->listener, event, scores_q8};
    lct_pcm rest = {pcm, count};
    event->kind = LOCUTOR_NO_EVENT;
    for (lct_frame_kind kind; !event->kind && (kind = lct_process_frame(voice, &rest)) != LCT_NO_FRAME;)
        step(&c, kind == LCT_SOUND_FRAME ? &voice->features.gate : NULL);
    return count - rest.left;
}

void locutor_stop_listening(locutor *voice, locutor_event *event, int32_t *scores_q8) {
    const call c = {voice, voice->listener, event, scores_q8};
    event->kind = LOCUTOR_NO_EVENT;
    if (c.listener->phrases.speaking) end_phrase(&c, &c.listener->phrases.phrase, true);
    if (!event->kind && c.listener->holding) end_turn(&c);
    locutor_reset(voice);
}

#endif
