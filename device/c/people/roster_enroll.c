/* Bringing speech into the roster, from audio or from a record, unless it is a mistake. */
#include <string.h>

#include "base/fixed.h"
#include "people/roster.h"
#include "recognizer/probes.h"

/* The place that a name has or would get, and how it is spelt there. */
static locutor_error place_for(const locutor_roster *roster, const char *name, int32_t *place, lct_name spelling) {
    if (!lct_trim_name(spelling, name)) return LOCUTOR_BAD_NAME;
    *place = locutor_roster_find(roster, name);
    if (*place < 0) *place = roster->count;
    if (*place < roster->count) strcpy(spelling, locutor_speaker_name(roster->list[*place]));
    return LOCUTOR_OK;
}

locutor_error locutor_roster_begin_enrolment(locutor_roster *roster, const char *name, int flags) {
    int32_t place;
    locutor_roster_reset(roster);
    locutor_error error = place_for(roster, name, &place, roster->name);
    if (error != LOCUTOR_OK) return error;
    if (!lct_has_room_to_enrol(roster, place)) return LOCUTOR_NO_ROOM;
    lct_history history = lct_history_at(roster, place);
    lct_version earlier = history.count ? *lct_present(&history) : (lct_version){0};
    lct_session_start(&roster->session, earlier.record, history.fingerprints, earlier.fingerprint_count,
                      flags & LOCUTOR_FORCE);
    roster->enrolling = true;
    return LOCUTOR_OK;
}

int32_t locutor_roster_frames_wanted(const locutor_roster *roster) {
    return roster->enrolling ? locutor_frames_wanted(roster->voice, roster->session.earlier) : 0;
}

/* The voice holds what the session kept, which is `frames` long. */
static locutor_error find_mistake(locutor_roster *roster, int32_t frames) {
    const lct_session *session = &roster->session;
    const lct_rule *rule = roster->voice->model.rule;
    int32_t least = session->force || session->takes >= LCT_WANTED_TAKES ? rule->least_frames : rule->least_enrolment;
    /* A turn that got an answer may lose a few frames when it is cut out, to be added as a correction. */
    bool too_little = frames < (session->earlier ? lct_min(rule->least_frames, LCT_SHORTEST_PHRASE) : least);
    if (session->force) return too_little ? LOCUTOR_TOO_LITTLE_SPEECH : LOCUTOR_OK;
    if (too_little && session->repeated_frames > session->noise_frames) return LOCUTOR_REPEATED;

    /* Steady noise seldom opens the gate, and some of a changing one always passes for a voice. */
    int64_t loud_frames = (int64_t)session->loud_ticks * (LCT_SEGMENT_TICK / LCT_HOP);
    bool only_steady = too_little && loud_frames > 2 * (rule->least_enrolment + frames);
    bool outweighed = frames < lct_min(session->noise_frames, rule->wanted_enrolment);
    bool doubtful = too_little || outweighed || LCT_SPEECH_PER_NON_SPEECH * session->non_speech_frames > frames;
    bool rest_of_noise = session->noise_frames && doubtful;
    bool non_speech = !session->earlier && frames >= rule->least_frames && lct_is_non_speech(roster->voice);
    if (only_steady || rest_of_noise || non_speech) return LOCUTOR_NOT_SPEECH;
    int64_t others = session->other_frames;
    if (!session->earlier && 100 * others > LCT_MOST_OTHER_PERCENT * (others + frames)) return LOCUTOR_SEVERAL_VOICES;
    return too_little ? LOCUTOR_TOO_LITTLE_SPEECH : LOCUTOR_OK;
}

/* Puts a record at a place, as someone whom the roster has not known. No two people share an id. */
static locutor_error start_voice(locutor_roster *roster, int32_t place, const char *name, lct_history *history,
                                 lct_version version) {
    uint32_t id = lct_first_id(version.record, name);
    while (lct_find_id(roster, (int32_t)id, 0) >= 0) id++;
    version.id = (int32_t)id, version.change = history->count ? LCT_PUT : LCT_FIRST;
    lct_push_version(history, version);
    return lct_set_person(roster, place, name, history);
}

/* Adds the speech in `voice`, of which `addition.added` is a record, to whoever has the place. */
static locutor_error add_speech(locutor_roster *roster, locutor *voice, int32_t place, lct_version addition,
                                const uint32_t *fingerprints) {
    lct_history history = lct_history_at(roster, place);
    const lct_version *earlier = lct_present(&history);
    bool is_phrase = lct_is_phrase(voice, earlier->record, addition.takes > 0);
    lct_recall(voice, earlier->record);
    lct_write_speaker(voice, roster->result, "", is_phrase);
    lct_forget(voice);
    addition.id = earlier->id, addition.record = roster->result;
    addition.takes = addition.takes && earlier->takes ? lct_min(addition.takes + earlier->takes, LCT_COUNT_LIMIT) : 0;
    history.fingerprints = fingerprints;
    lct_push_version(&history, addition);
    return lct_set_person(roster, place, locutor_speaker_name(roster->list[place]), &history);
}

/* The session's recogniser, for work on records. */
static locutor *spare_voice(locutor_roster *roster) {
    if (roster->enrolling) locutor_roster_reset(roster);
    locutor_reset(roster->session.voice);
    return roster->session.voice;
}

locutor_error lct_add_record(locutor_roster *roster, int32_t place, lct_version addition,
                             const uint32_t *fingerprints) {
    lct_history history = lct_history_at(roster, place);
    locutor *voice = spare_voice(roster);
    if (addition.change == LCT_CHECKED && !lct_belongs(voice, &history, &addition)) return LOCUTOR_OTHER_VOICE;
    lct_join(voice, addition.added);
    return add_speech(roster, voice, place, addition, fingerprints);
}

/* Speech that has nothing to repeat is one more take, if the person has only takes and it is about as long. */
static int32_t count_takes(const locutor_roster *roster, const lct_version *earlier, int32_t frames) {
    if (roster->session.takes || !earlier->takes) return roster->session.takes;
    return frames <= 2 * lct_speaker_frames(earlier->record, &roster->voice->model) / earlier->takes;
}

static uint32_t advise(const locutor_roster *roster, const locutor_enrolment *enrolment) {
    lct_probes probes;
    lct_probe_speaker(&probes, roster->voice, roster->list[enrolment->place]);
    int64_t samples = (int64_t)enrolment->added_frames * LCT_HOP;
    return (enrolment->wanted_takes    ? LOCUTOR_WANTS_TAKES
            : enrolment->wanted_frames ? LOCUTOR_WANTS_SPEECH
                                       : 0) |
           (roster->session.samples_at_peak * LCT_CLIPPED_ONE_IN > samples ? LOCUTOR_CLIPPED : 0) |
           (probes.q10[LCT_NOISY] > 0 ? LOCUTOR_NOISY_ROOM : 0) |
           (probes.q10[LCT_NARROW_BAND] > 0 ? LOCUTOR_NARROW_BAND : 0) |
           (enrolment->similar_to >= 0 ? LOCUTOR_SOUNDS_LIKE_ANOTHER : 0) |
           (enrolment->other_frames ? LOCUTOR_LEFT_OUT_VOICE : 0) |
           (enrolment->noise_frames ? LOCUTOR_LEFT_OUT_NOISE : 0) |
           (enrolment->repeated_frames ? LOCUTOR_LEFT_OUT_REPEAT : 0);
}

static locutor_error enroll(locutor_roster *roster, locutor_enrolment *enrolment) {
    lct_session *session = &roster->session;
    locutor *voice = roster->voice;
    /* Where nothing is left out, the voice has heard it whole, and gives the very bytes of locutor_enroll. */
    const locutor_speaker *kept = lct_session_finish(session);
    if (kept || !(session->force || session->kept_frames)) lct_forget(voice);
    if (kept) lct_join(voice, kept);
    enrolment->added_frames = voice->statistics.frames;
    enrolment->wanted_frames = locutor_frames_wanted(voice, session->earlier);
    int32_t place = session->earlier ? locutor_roster_find(roster, roster->name) : roster->count;
    lct_history history = lct_history_at(roster, place);
    lct_version earlier = history.count ? *lct_present(&history) : (lct_version){0};
    int32_t takes = count_takes(roster, &earlier, enrolment->added_frames);
    if (takes && enrolment->wanted_frames) {
        enrolment->wanted_takes = lct_max(LCT_WANTED_TAKES - earlier.takes - takes, 0);
        enrolment->wanted_frames = enrolment->wanted_takes * enrolment->added_frames / takes;
    }
    enrolment->other_frames = session->other_frames;
    enrolment->noise_frames = session->noise_frames;
    enrolment->repeated_frames = session->repeated_frames;
    locutor_error error = find_mistake(roster, enrolment->added_frames);
    if (error != LOCUTOR_OK) return error;

    locutor_result result;
    if (lct_can_be_scored(voice)) {
        lct_decide(voice, lct_max(voice->guests_per_million, LCT_SAME_VOICE_GUESTS), &result, NULL);
        if (result.status == LOCUTOR_MATCH && result.best != place) enrolment->similar_to = result.best;
    }
    /* Writing a record uses the statistics up. */
    memcpy(roster->voice_copy, voice, roster->voice_size);
    lct_write_speaker(voice, roster->added, "", lct_is_phrase(voice, NULL, takes > 0));
    memcpy(voice, roster->voice_copy, roster->voice_size);

    lct_version next = {
        0, session->force ? LCT_FORCED : LCT_CHECKED, takes, session->fingerprint_count, roster->added, roster->added};
    if (!session->earlier) {
        history.fingerprints = session->fingerprints;
        error = start_voice(roster, place, roster->name, &history, next);
    } else if (session->force || lct_belongs(session->voice, &history, &next)) {
        error = add_speech(roster, voice, place, next, session->fingerprints);
    } else {
        /* The score allows for non-speech, so that detector only gives the reason. */
        error = lct_is_non_speech(voice) ? LOCUTOR_NOT_SPEECH : LOCUTOR_OTHER_VOICE;
    }
    if (error != LOCUTOR_OK) return error;
    enrolment->place = place;
    enrolment->added = roster->added;
    enrolment->advice = advise(roster, enrolment);
    return LOCUTOR_OK;
}

locutor_error locutor_roster_enroll(locutor_roster *roster, locutor_enrolment *enrolment) {
    *enrolment = (locutor_enrolment){.place = -1, .similar_to = -1};
    locutor_roster_end_utterance(roster);
    locutor_error error = roster->enrolling ? enroll(roster, enrolment) : LOCUTOR_NOT_ENROLLING;
    locutor_roster_reset(roster);
    return error;
}

locutor_error locutor_roster_put(locutor_roster *roster, const void *record, size_t size, const char *name, int flags) {
    const locutor_speaker *speaker;
    int32_t place;
    lct_name spelling;
    locutor_error error = locutor_open_speaker(roster->voice, &speaker, record, size);
    if (error == LOCUTOR_OK) error = place_for(roster, name ? name : locutor_speaker_name(speaker), &place, spelling);
    if (error != LOCUTOR_OK) return error;
    lct_history history = lct_history_at(roster, place);
    bool force = flags & LOCUTOR_FORCE;
    if (history.count) {
        lct_version next = *lct_present(&history);
        if (flags & LOCUTOR_JOIN) {
            next.change = force ? LCT_FORCED : LCT_CHECKED, next.takes = 0, next.added = speaker;
            return lct_add_record(roster, place, next, history.fingerprints);
        }
        /* This changes nothing, and nor must the undo that follows it. */
        if (lct_same_record(speaker, next.record)) {
            if (next.change == LCT_PUT_AGAIN) return LOCUTOR_OK;
            next.change = LCT_PUT_AGAIN, next.added = NULL;
            lct_push_version(&history, next);
            return lct_set_person(roster, place, spelling, &history);
        }
        if (!force) return LOCUTOR_NAME_TAKEN;
    }
    if (!force && lct_find_voice(spare_voice(roster), speaker, roster->list, roster->count) >= 0)
        return LOCUTOR_VOICE_TAKEN;
    for (int i = 0; i < history.count; i++)
        history.versions[i].fingerprint_count = 0; /* It no longer holds that audio. */
    return start_voice(roster, place, spelling, &history, (lct_version){.record = speaker});
}
