/* Audio of any kind into the roster, and answers out. */
#include "people/roster.h"

locutor_error locutor_roster_feed(locutor_roster *roster, const locutor_audio *audio) {
    locutor_resampler *resampled = &roster->resampler;
    locutor_error error = LOCUTOR_OK;
    for (locutor_audio rest = *audio; rest.count && error == LOCUTOR_OK; resampled->count = 0) {
        error = locutor_resample(resampled, &rest);
        locutor_feed(roster->voice, resampled->pcm, resampled->count);
        if (roster->enrolling) lct_session_feed(&roster->session, resampled->pcm, resampled->count);
    }
    if (error == LOCUTOR_OK && resampled->wrong && !resampled->any_sound) error = LOCUTOR_BAD_SAMPLES;
    if (roster->voice->encoder && lct_encoder_lacks_embedding(roster->voice->encoder)) error = LOCUTOR_NEEDS_EMBEDDING;
    if (error != LOCUTOR_OK) locutor_roster_reset(roster);
    return error;
}

#ifndef LOCUTOR_NO_ENCODER

locutor_error locutor_roster_set_embedding(locutor_roster *roster, const float *embedding, size_t count) {
    locutor_error error = locutor_set_embedding(roster->voice, embedding, count);
    if (error != LOCUTOR_OK) locutor_roster_reset(roster);
    return roster->enrolling ? locutor_set_embedding(roster->session.voice, embedding, count) : error;
}

#endif

void locutor_roster_end_utterance(locutor_roster *roster) {
    locutor_end_utterance(roster->voice);
    locutor_resampler_reset(&roster->resampler);
    if (roster->enrolling) lct_session_end_utterance(&roster->session);
}

void locutor_roster_identify(locutor_roster *roster, locutor_result *result, int32_t *scores_q8) {
    locutor_end_utterance(roster->voice);
    locutor_identify(roster->voice, result, scores_q8);
    locutor_roster_reset(roster);
}

locutor_error locutor_roster_verify(locutor_roster *roster, const char *name, locutor_result *result,
                                    int32_t *scores_q8) {
    int32_t place = locutor_roster_find(roster, name);
    locutor_roster_identify(roster, result, scores_q8);
    if (result->status == LOCUTOR_MATCH && result->best != place) result->status = LOCUTOR_UNKNOWN, result->name = NULL;
    return place < 0 ? LOCUTOR_NO_SUCH_NAME : LOCUTOR_OK;
}

#ifndef LOCUTOR_NO_LISTENING

locutor_error locutor_roster_listen(locutor_roster *roster, locutor_audio *audio, locutor_event *event,
                                    int32_t *scores_q8) {
    locutor_resampler *resampled = &roster->resampler;
    if (roster->enrolling) locutor_roster_reset(roster);
#ifndef LOCUTOR_NO_ENCODER
    if (locutor_embedding_size(roster->voice)) return event->kind = LOCUTOR_NO_EVENT, LOCUTOR_NEEDS_EMBEDDING;
#endif
    for (event->kind = LOCUTOR_NO_EVENT; event->kind == LOCUTOR_NO_EVENT && (resampled->count || audio->count);) {
        locutor_error error = resampled->count ? LOCUTOR_OK : locutor_resample(resampled, audio);
        if (error != LOCUTOR_OK) return error;
        size_t taken = locutor_listen(roster->voice, resampled->pcm, resampled->count, event, scores_q8);
        resampled->pcm += taken, resampled->count -= taken;
    }
    return LOCUTOR_OK;
}

void locutor_roster_stop_listening(locutor_roster *roster, locutor_event *event, int32_t *scores_q8) {
    locutor_stop_listening(roster->voice, event, scores_q8);
    locutor_roster_reset(roster);
}

#endif
