/* While someone enrols, the recogniser holds their latest segment of speech, and the rest is set aside. */
#include <string.h>

#include "base/fixed.h"
#include "include/locutor_home.h"
#include "people/names.h"
#include "people/same_voice.h"

enum { LONGEST_TAKE = 150, LAST_PAUSE = 400, PATIENCE = 1500 }; /* In frames. */

struct locutor_home {
    locutor *voice;
    locutor_board board;
    locutor_store store;
    const locutor_speaker *speakers[LOCUTOR_HOME_SPEAKERS], *earlier;
    size_t count;
    lct_name name;
    bool enrolling;
    lct_statistics aside; /* Its arrays follow the home. The new record is written over them. */
    int32_t non_speech_frames, quiet_frames, takes, frames_in_takes;
};

static void report(const locutor_home *home, const char *name, const char *outcome) {
    home->board.report(home->board.flash.context, name, outcome);
}

static void list_speakers(locutor_home *home) {
    home->count = LOCUTOR_HOME_SPEAKERS;
    locutor_error error = locutor_store_speakers(&home->store, home->board.mapped + home->store.offset, home->voice,
                                                 home->speakers, &home->count, home->board.must_enrol);
    if (error != LOCUTOR_OK) report(home, "some speakers are left out", locutor_error_text(error));
    locutor_set_speakers(home->voice, home->speakers, home->count);
    locutor_reset(home->voice);
    home->enrolling = false;
}

/* Leaves the name in the home, spelt as whoever has it spells it. */
static bool choose(locutor_home *home, const char *name) {
    home->enrolling = false, home->earlier = NULL;
    locutor_reset(home->voice);
    if (!lct_trim_name(home->name, name)) return false;
    for (size_t i = 0; i < home->count; i++) {
        const char *known = locutor_speaker_name(home->speakers[i]);
        if (!strcmp(known, home->name) || (!home->earlier && lct_same_name(known, home->name)))
            home->earlier = home->speakers[i];
    }
    if (home->earlier) strcpy(home->name, locutor_speaker_name(home->earlier));
    return true;
}

static const char *outcome_of(locutor_store_error error, const char *success) {
    switch (error) {
        case LOCUTOR_STORE_OK: return success;
        case LOCUTOR_STORE_FULL: return "the store is full";
        case LOCUTOR_STORE_NO_SUCH_NAME: return "nobody of that name";
        default: return "the flash failed";
    }
}

static size_t room_to_enrol(const locutor *voice) {
    lct_statistics counted;
    lct_arena arena = {NULL, 0};
    lct_statistics_alloc(&counted, &voice->model.tables, &arena);
    return (size_t)lct_max((int32_t)arena.used, (int32_t)(locutor_record_size(voice, "") + sizeof(lct_name)));
}

size_t locutor_home_size(const locutor *voice) { return sizeof(locutor_home) + room_to_enrol(voice); }

locutor_home *locutor_home_open(void *memory, locutor *voice, const locutor_board *board) {
    locutor_home *home = memset(memory, 0, sizeof *home);
    lct_arena arena = {memory, sizeof *home};
    home->voice = voice, home->board = *board;
    lct_statistics_alloc(&home->aside, &voice->model.tables, &arena);
    if (locutor_store_open_sectors(&home->store, &home->board.flash, board->sector_size)) return NULL;
    if (locutor_store_repair(&home->store)) report(home, "the store", "could not be repaired");
    list_speakers(home);
    return home;
}

void locutor_home_enroll(locutor_home *home, const char *name) {
    locutor *voice = home->voice;
    if (!choose(home, name)) {
        report(home, name, locutor_error_text(LOCUTOR_BAD_NAME));
    } else if (!home->earlier && home->count == LOCUTOR_HOME_SPEAKERS) {
        report(home, name, locutor_error_text(LOCUTOR_NO_ROOM));
    } else {
        if (voice->encoder) lct_encoder_swap(voice->encoder, voice->kernels); /* Which empties what it holds aside. */
        lct_forget(voice);
        lct_statistics_reset(&home->aside, &voice->model.tables);
        home->non_speech_frames = home->takes = home->frames_in_takes = 0;
        home->quiet_frames = LCT_PAUSE, home->enrolling = true;
        home->board.took(home->board.flash.context, home->name, 0);
    }
}

bool locutor_home_is_enrolling(const locutor_home *home) { return home->enrolling; }

static int32_t frames_heard(const locutor_home *home) { return home->aside.frames + home->voice->statistics.frames; }

/* A click or a breath is no take. */
static void count_take(locutor_home *home) {
    if (frames_heard(home) - home->frames_in_takes >= LCT_SHORTEST_PHRASE)
        home->board.took(home->board.flash.context, home->name, ++home->takes);
    home->frames_in_takes = frames_heard(home);
}

/* Each segment is judged alone, since a long piece of music can pass for speech as a whole. */
static void set_aside(locutor_home *home) {
    locutor *voice = home->voice;
    int32_t frames = voice->statistics.frames;
    if (2 * frames >= LCT_SEGMENT_FRAMES && lct_is_non_speech(voice)) home->non_speech_frames += frames;
    lct_statistics_merge(&home->aside, &voice->model.tables, &voice->statistics);
    if (voice->encoder) lct_encoder_merge(voice->encoder);
    if (voice->encoder) lct_encoder_swap(voice->encoder, voice->kernels);
    lct_forget(voice);
}

static locutor *recalled(locutor_home *home) {
    lct_statistics_merge(&home->voice->statistics, &home->voice->model.tables, &home->aside);
    if (home->voice->encoder) lct_encoder_merge(home->voice->encoder);
    return home->voice;
}

static const char *save(locutor_home *home) {
    const lct_rule *rule = home->voice->model.rule;
    int32_t frames = home->aside.frames;
    /* One word is often taken for non-speech, so what may be the takes of one is judged only as a whole. */
    bool is_long = frames > LOCUTOR_HOME_TAKES * LONGEST_TAKE;
    if (is_long && LCT_SPEECH_PER_NON_SPEECH * home->non_speech_frames > frames)
        return locutor_error_text(LOCUTOR_NOT_SPEECH);
    if (home->earlier && frames >= rule->least_frames && !lct_may_be(recalled(home), home->earlier))
        return "that was another voice";
    locutor_speaker *record = (void *)(home + 1);
    /* Free speech goes on until there is enough of it. */
    bool are_takes = frames < lct_min(home->takes * LCT_LEAST_FREE_SPEECH, rule->wanted_enrolment);
    size_t room = room_to_enrol(home->voice);
    locutor_error error = lct_enroll(recalled(home), record, room, home->name, home->earlier, are_takes);
    if (error != LOCUTOR_OK) return locutor_error_text(error);
    return outcome_of(locutor_store_put(&home->store, record), home->earlier ? "added to their voice" : "enrolled");
}

void locutor_home_finish(locutor_home *home) {
    if (!home->enrolling) return;
    locutor_end_utterance(home->voice);
    set_aside(home);
    report(home, home->name, save(home));
    list_speakers(home);
}

void locutor_home_forget(locutor_home *home, const char *name) {
    locutor_store_error error = LOCUTOR_STORE_NO_SUCH_NAME;
    if (choose(home, name)) error = locutor_store_forget(&home->store, home->voice, home->name);
    report(home, error ? name : home->name, outcome_of(error, "forgotten"));
    list_speakers(home);
}

void locutor_home_take(locutor_home *home, const int16_t *pcm, size_t count) {
    locutor *voice = home->voice;
    if (!home->enrolling) locutor_reset(voice);
    locutor_feed(voice, pcm, count);
    locutor_end_utterance(voice);
    if (home->enrolling) {
        count_take(home);
        if (voice->statistics.frames >= LCT_SEGMENT_FRAMES) set_aside(home);
        if (home->takes == LOCUTOR_HOME_TAKES) locutor_home_finish(home);
    } else {
        locutor_result result;
        locutor_identify(voice, &result, NULL);
        locutor_reset(voice);
        home->board.heard(home->board.flash.context, &result);
    }
}

#ifndef LOCUTOR_NO_LISTENING

/* After a pause the features start afresh, as they will for each turn that is to be named. */
static void follow_enrolment(locutor_home *home, lct_frame_kind kind) {
    locutor *voice = home->voice;
    const lct_rule *rule = voice->model.rule;
    home->quiet_frames = kind == LCT_SOUND_FRAME && !voice->features.gate.since_open ? 0 : home->quiet_frames + 1;
    if (home->quiet_frames == LCT_PAUSE) lct_drain(voice), count_take(home);
    if (voice->statistics.frames >= LCT_SEGMENT_FRAMES) set_aside(home);
    int32_t frames = frames_heard(home), least = home->earlier ? rule->least_frames : rule->least_enrolment;
    if (frames >= rule->wanted_enrolment || home->quiet_frames >= (frames < least ? PATIENCE : LAST_PAUSE))
        locutor_home_finish(home);
}

void locutor_home_listen(locutor_home *home, const int16_t *pcm, size_t count) {
    lct_pcm rest = {pcm, count};
    for (lct_frame_kind kind; home->enrolling && (kind = lct_process_frame(home->voice, &rest)) != LCT_NO_FRAME;)
        follow_enrolment(home, kind);
    for (size_t taken = count - rest.left; taken < count;) {
        locutor_event event;
        taken += locutor_listen(home->voice, pcm + taken, count - taken, &event, NULL);
        if (event.kind == LOCUTOR_FINAL) home->board.heard(home->board.flash.context, &event.result);
    }
}

#endif
