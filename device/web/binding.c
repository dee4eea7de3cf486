/* The calls of locutor_roster.h that take or fill a structure, for JavaScript, which cannot know their layouts.
 * Each leaves its answer as a row of words. The other calls are exported as they are: see build.py. */
#include "people/roster.h"
#include "string.h"

#define EXPORT __attribute__((visibility("default")))
#define ANSWER(...) memcpy(answer, (int32_t[]){__VA_ARGS__}, sizeof (int32_t[]){__VA_ARGS__})
#define ADDRESS(pointer) ((int32_t)(intptr_t)(pointer))
#define RESULT(r)                                                                                          \
    ADDRESS(locutor_status_text((r).status)), ADDRESS((r).name), (r).best, (r).confidence_q15, (r).frames, \
        ADDRESS((r).word), (r).word_margin, (r).best_q15

static int32_t answer[16];
static locutor_audio audio;

EXPORT const int32_t *web_answer(void) { return answer; }

/* The compiler refuses this switch if it leaves an error out. */
EXPORT const char *web_error_name(locutor_error error) {
#define NAME(name) \
    case LOCUTOR_##name: return #name
    switch (error) {
        NAME(OK);
        NAME(NOT_A_MODEL);
        NAME(NEWER_FORMAT);
        NAME(DAMAGED);
        NAME(MISALIGNED);
        NAME(NO_ROOM);
        NAME(OTHER_MODEL);
        NAME(BAD_NAME);
        NAME(TOO_LITTLE_SPEECH);
        NAME(OLDER_FORMAT);
        NAME(NOT_SPEECH);
        NAME(NEEDS_ENCODER);
        NAME(BAD_RATE);
        NAME(BAD_SAMPLES);
        NAME(NO_SUCH_NAME);
        NAME(NAME_TAKEN);
        NAME(NOTHING_TO_UNDO);
        NAME(BAD_GUEST_RATE);
        NAME(NOT_ENROLLING);
        NAME(OTHER_VOICE);
        NAME(SEVERAL_VOICES);
        NAME(REPEATED);
        NAME(VOICE_TAKEN);
        NAME(CONFLICT);
        NAME(BAD_EMBEDDING);
        NAME(NEEDS_EMBEDDING);
    }
    return "";
}

EXPORT locutor_error web_open(void *memory, size_t memory_size, const void *file, size_t file_size) {
    locutor_roster *roster;
    locutor_error error = locutor_roster_open(&roster, memory, memory_size, file, file_size);
    ANSWER(ADDRESS(roster));
    return error;
}

EXPORT locutor_error web_person(const locutor_roster *roster, int32_t place) {
    locutor_person person = {0};
    locutor_error error = locutor_roster_person(roster, place, &person);
    ANSWER(ADDRESS(person.name), person.frames, person.can_undo, ADDRESS(person.record), (int32_t)person.record_size,
           person.id);
    return error;
}

/* Checks a speaker's record, and gives the name in it. */
EXPORT locutor_error web_record_name(const locutor_roster *roster, const void *record, size_t size) {
    const locutor_speaker *speaker;
    locutor_error error = locutor_open_speaker(roster->voice, &speaker, record, size);
    if (error == LOCUTOR_OK) ANSWER(ADDRESS(locutor_speaker_name(speaker)));
    return error;
}

/* The audio for the next web_feed, or for each web_listen until there is no event. */
EXPORT void web_set_audio(const void *samples, size_t count, int32_t rate, int32_t floats) {
    audio = (locutor_audio){samples, count, rate, floats ? LOCUTOR_FLOAT32 : LOCUTOR_INT16};
}

EXPORT locutor_error web_feed(locutor_roster *roster) { return locutor_roster_feed(roster, &audio); }

EXPORT int32_t web_frames_heard(const locutor_roster *roster) { return roster->voice->statistics.frames; }

/* With a name, verifies it. */
EXPORT locutor_error web_identify(locutor_roster *roster, const char *name, int32_t *scores_q8) {
    locutor_result result;
    locutor_error error = LOCUTOR_OK;
    if (name) error = locutor_roster_verify(roster, name, &result, scores_q8);
    if (!name) locutor_roster_identify(roster, &result, scores_q8);
    ANSWER(RESULT(result));
    return error;
}

/* The two runs of bytes that hold all that it has heard. */
EXPORT void web_stream_state(const locutor_roster *roster) {
    ANSWER(ADDRESS(roster->voice), (int32_t)roster->voice_size, ADDRESS(&roster->resampler), sizeof roster->resampler);
}

static void answer_event(const locutor_event *event) {
    if (event->kind == LOCUTOR_NO_EVENT) {
        ANSWER(0);
    } else {
        ANSWER(1, event->kind == LOCUTOR_FINAL, (int32_t)event->start, (int32_t)event->end, RESULT(event->result));
    }
}

EXPORT locutor_error web_listen(locutor_roster *roster, int32_t *scores_q8) {
    locutor_event event;
    locutor_error error = locutor_roster_listen(roster, &audio, &event, scores_q8);
    if (error == LOCUTOR_OK) answer_event(&event);
    return error;
}

EXPORT void web_stop_listening(locutor_roster *roster, int32_t *scores_q8) {
    locutor_event event;
    locutor_roster_stop_listening(roster, &event, scores_q8);
    answer_event(&event);
}

EXPORT locutor_error web_enroll(locutor_roster *roster) {
    locutor_enrolment made;
    locutor_error error = locutor_roster_enroll(roster, &made);
    ANSWER(made.place, made.similar_to, (int32_t)made.advice, made.wanted_frames, made.wanted_takes,
           made.other_frames + made.noise_frames + made.repeated_frames);
    return error;
}
