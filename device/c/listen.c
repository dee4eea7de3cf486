/* Finds utterances in an endless stream: each runs from the gate's opening to a pause. */
#include "fixed.h"
#include "state.h"

static void report(const lct_listener *listener, locutor_event_kind kind, locutor_event *event) {
    event->kind = kind;
    event->start = listener->start;
    event->end = listener->last_open + 1;
}

static void finish(locutor *voice, locutor_event *event, int32_t *scores_q8) {
    lct_gate gate = voice->features.gate; /* The room stays the same. */
    lct_drain(voice);
    voice->features.gate = gate;
    if (voice->statistics.frames >= LCT_SHORTEST_UTTERANCE) {
        locutor_identify(voice, &event->result, scores_q8);
        report(&voice->listener, LOCUTOR_FINAL, event);
    }
    lct_forget(voice);
    voice->listener.speaking = voice->listener.answered = false;
}

static void try_early(locutor *voice, locutor_event *event, int32_t *scores_q8) {
    if (voice->statistics.frames < voice->model.rule->least_frames) return;
    lct_decide(voice, lct_max(voice->guests_per_million / LCT_EARLY_STRICTNESS, 1), &event->result, scores_q8);
    voice->listener.answered = event->result.status == LOCUTOR_MATCH;
    if (voice->listener.answered) report(&voice->listener, LOCUTOR_EARLY, event);
}

/* A restless room opens the gate too, and would join one person's words to the next one's. */
static void hear_open_gate(lct_listener *listener, uint32_t now, int16_t level) {
    if (!listener->speaking) listener->start = now;
    if (!listener->speaking || level > listener->peak) listener->peak = level;
    if (level > listener->peak - LCT_QUIET_BELOW_PEAK) listener->last_open = now;
    listener->speaking = true;
}

size_t locutor_listen(locutor *voice, const int16_t *pcm, size_t count, locutor_event *event, int32_t *scores_q8) {
    lct_listener *listener = &voice->listener;
    lct_pcm rest = {pcm, count};
    event->kind = LOCUTOR_NO_EVENT;
    while (event->kind == LOCUTOR_NO_EVENT) {
        lct_frame_kind kind = lct_hear_frame(voice, &rest);
        if (kind == LCT_NO_FRAME) break;
        uint32_t now = listener->now++;
        const lct_gate *gate = &voice->features.gate;
        if (kind == LCT_SOUND_FRAME && gate->since_open == 0) hear_open_gate(listener, now, gate->voice_level);
        if (!listener->speaking) continue;
        uint32_t age = now - listener->start;
        if (now - listener->last_open == LCT_PAUSE || age == LCT_LONGEST_UTTERANCE) {
            finish(voice, event, scores_q8);
        } else if (!listener->answered && age % LCT_EARLY_STEP == 0) {
            try_early(voice, event, scores_q8);
        }
    }
    return count - rest.left;
}

void locutor_stop_listening(locutor *voice, locutor_event *event, int32_t *scores_q8) {
    event->kind = LOCUTOR_NO_EVENT;
    if (voice->listener.speaking) finish(voice, event, scores_q8);
    locutor_reset(voice);
}
