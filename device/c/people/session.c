#include "people/session.h"

#include <string.h>

#include "base/fixed.h"

static locutor_speaker *record_at(const lct_session *session, int place) {
    return (void *)(session->records + (size_t)place * session->record_size);
}

static const locutor_speaker *write_record(lct_session *session, int place) {
    lct_write_speaker(session->voice, record_at(session, place), "", false);
    lct_forget(session->voice);
    return record_at(session, place);
}

static locutor *joined(lct_session *session, const lct_cluster *cluster) {
    for (int i = 0; i < cluster->count; i++) lct_join(session->voice, record_at(session, cluster->members[i]));
    return session->voice;
}

static int32_t frames_in(const lct_session *session, const lct_cluster *cluster) {
    int32_t frames = 0;
    for (int i = 0; i < cluster->count; i++) frames += session->segments[cluster->members[i]].frames;
    return frames;
}

static lct_cluster non_speech_of(const lct_session *session, const lct_cluster *cluster) {
    lct_cluster non_speech = {{0}, 0};
    for (int i = 0; i < cluster->count; i++) {
        if (session->segments[cluster->members[i]].non_speech)
            non_speech.members[non_speech.count++] = cluster->members[i];
    }
    return non_speech;
}

/* Now and then a segment of speech is taken for non-speech too, and a single word often is. */
static bool is_noise(const lct_session *session, const lct_cluster *cluster) {
    lct_cluster non_speech = non_speech_of(session, cluster);
    return !session->takes && non_speech.count > 1 && 2 * frames_in(session, &non_speech) > frames_in(session, cluster);
}

static bool share_an_utterance(const lct_session *session, const lct_cluster sides[2]) {
    for (int i = 0; i < sides[0].count; i++) {
        for (int j = 0; j < sides[1].count; j++) {
            if (session->segments[sides[0].members[i]].utterance == session->segments[sides[1].members[j]].utterance)
                return true;
        }
    }
    return false;
}

/* The side that is someone else's, or -1 if both may be one person's, as on two days. */
static int other_voice(lct_session *session, const lct_cluster sides[2], bool is_edge) {
    int less = frames_in(session, sides + 1) <= frames_in(session, sides);
    if (!is_edge && lct_min(sides[0].count, sides[1].count) < LCT_LEAST_VOICE_SEGMENTS) return -1;
    bool take_turns = lct_recurs(sides) && lct_recurs(sides + 1);
    if (take_turns && session->same_words) return -1; /* The parts of a phrase differ as much as two voices do. */
    lct_cluster pure[2] = {sides[0], sides[1]};
    if (share_an_utterance(session, sides)) pure[0] = lct_core(sides), pure[1] = lct_core(sides + 1);
    joined(session, pure + !less);
    const locutor_speaker *more = write_record(session, LCT_TRIAL_RECORD);
    locutor *voice = joined(session, pure + less);
    /* Leaving an edge out costs little and refuses nobody, so it gets no leniency. */
    int32_t guests = is_edge ? LCT_SAME_VOICE_GUESTS : LCT_TWO_DAYS_GUESTS;
    if (take_turns ? lct_may_be(voice, more) : lct_passes(voice, more, guests)) return -1;

    if (!session->earlier && !session->kept_frames) return less;
    const locutor_speaker *known = session->earlier ? session->earlier : record_at(session, LCT_KEPT_RECORD);
    int32_t first = lct_score_q8(joined(session, pure), known);
    return lct_score_q8(joined(session, pure + 1), known) <= first;
}

/* Takes a side out of the cluster, if it is noise or another voice. */
static bool leave_out(lct_session *session, lct_cluster *cluster, const lct_cluster sides[2], bool is_edge) {
    if (!lct_are_distinct(sides, &session->cosines)) return false;
    bool first_is_noise = is_noise(session, sides), noise = first_is_noise || is_noise(session, sides + 1);
    int out = noise ? !first_is_noise : other_voice(session, sides, is_edge);
    if (out < 0) return false;
    *(noise ? &session->noise_frames : &session->other_frames) += frames_in(session, sides + out);
    int left = 0;
    for (int i = 0; i < cluster->count; i++) {
        if (!lct_has_member(sides + out, cluster->members[i])) cluster->members[left++] = cluster->members[i];
    }
    cluster->count = left;
    return true;
}

/* Splits off noise and other voices, for as long as it finds any. A few seconds are found only at either end. */
static void purify(lct_session *session, lct_cluster *cluster) {
    lct_cluster sides[2];
    while (cluster->count >= 4) {
        lct_split(sides, cluster, &session->cosines);
        if (!leave_out(session, cluster, sides, false)) break;
    }
    for (int end = 0; end < 2; end++) {
        if (lct_split_edge(sides, cluster, &session->cosines)) leave_out(session, cluster, sides, true);
        *cluster = lct_last_first(cluster, cluster->count);
    }
}

/* Each utterance is a take, or else each stretch of the only one. */
static int32_t count_takes(const lct_session *session) {
    const lct_segment *segments = session->segments;
    int32_t utterances = 1;
    for (int i = 1; i < session->count; i++) utterances += segments[i].utterance != segments[i - 1].utterance;
    return utterances > 1 ? utterances : session->stretches;
}

static void compare_segments(lct_session *session, int32_t frames) {
    const lct_model *model = &session->voice->model;
    const int8_t *slopes[LCT_MAX_SEGMENTS];
    for (int i = 0; i < session->count; i++) slopes[i] = lct_speaker_view(record_at(session, i), model).slopes;
    lct_measure_cosines(&session->cosines, slopes, session->count, model->tables.codewords * model->tables.width);
    int32_t takes = count_takes(session);
    bool long_takes = frames > 2 * LCT_SEGMENT_FRAMES * takes || takes > LCT_MOST_TAKES;
    session->same_words = lct_repeat_words(&session->cosines, session->count, model->tables.codewords, long_takes);
    /* A long noise repeats itself too. */
    bool brief = session->kept_frames + session->noise_frames + frames < model->rule->wanted_enrolment &&
                 takes <= LCT_MOST_TAKES;
    session->takes = session->same_words && brief && takes > 1 ? takes : 0;
}

static void keep_fingerprints(lct_session *session, const lct_segment *segment) {
    for (int i = 0; i < segment->fingerprint_count && session->fingerprint_count < LCT_MAX_FINGERPRINTS; i++)
        session->fingerprints[session->fingerprint_count++] = segment->fingerprints[i];
}

static bool left_any_out(const lct_session *session) {
    return session->other_frames || session->noise_frames || session->repeated_frames;
}

/* Judges the segments that it holds, and joins those of the one voice to what it has kept. */
static void settle(lct_session *session, bool last) {
    lct_cluster cluster = {{0}, session->count};
    for (int i = 0; i < cluster.count; i++) cluster.members[i] = (uint8_t)i;
    if (session->voice->model.slopes.directions && cluster.count) {
        compare_segments(session, frames_in(session, &cluster));
        if (!session->force) purify(session, &cluster);
    }
    if (session->force) return;
    session->count = 0;
    const locutor_speaker *kept = session->kept_frames ? record_at(session, LCT_KEPT_RECORD) : NULL;
    int32_t frames = frames_in(session, &cluster);
    /* A brief addition is left to the person's score, which allows for non-speech and is wrong less often. */
    bool brief = session->earlier && !kept && cluster.count < LCT_LEAST_VOICE_SEGMENTS;
    if (!brief && is_noise(session, &cluster)) {
        session->noise_frames += frames;
    } else if (frames && kept && !lct_may_be(joined(session, &cluster), kept)) {
        session->other_frames += frames;
    } else if (frames) {
        lct_cluster non_speech = non_speech_of(session, &cluster);
        session->kept_frames += frames;
        session->non_speech_frames += frames_in(session, &non_speech);
        for (int i = 0; i < cluster.count; i++) keep_fingerprints(session, session->segments + cluster.members[i]);
        if (last && !left_any_out(session)) return;
        if (kept) lct_join(session->voice, kept);
        joined(session, &cluster);
        write_record(session, LCT_KEPT_RECORD);
    }
}

/* The end of an utterance is too short to judge by itself. */
static bool lengthen_last_segment(lct_session *session) {
    const lct_segment *current = &session->current;
    if (!session->count || 2 * current->frames >= LCT_SEGMENT_FRAMES) return false;
    lct_segment *last = session->segments + session->count - 1;
    if (last->utterance != current->utterance) return false;
    lct_join(session->voice, record_at(session, session->count - 1));
    write_record(session, session->count - 1);
    last->frames += current->frames;
    for (int i = 0; i < current->fingerprint_count && last->fingerprint_count < LCT_SEGMENT_FINGERPRINTS; i++)
        last->fingerprints[last->fingerprint_count++] = current->fingerprints[i];
    return true;
}

static void end_segment(lct_session *session) {
    lct_segment *current = &session->current;
    current->frames = session->voice->statistics.frames;
    if (session->known_fingerprints || current->fingerprint_count)
        session->repeating = session->known_fingerprints > current->fingerprint_count;
    if (session->force) keep_fingerprints(session, current);
    if (session->repeating || session->count == LCT_MAX_SEGMENTS) {
        if (!session->force) session->repeated_frames += current->frames;
        lct_forget(session->voice);
    } else if (current->frames && !lengthen_last_segment(session)) {
        current->non_speech = lct_is_non_speech(session->voice);
        write_record(session, session->count);
        session->segments[session->count++] = *current;
        if (session->count == LCT_MAX_SEGMENTS) settle(session, false);
    }
    current->fingerprint_count = session->known_fingerprints = session->frames_at_tick = 0;
}

bool lct_holds(const uint32_t *fingerprints, int32_t count, uint32_t fingerprint) {
    bool found = false;
    for (int32_t i = 0; i < count; i++) found |= fingerprints[i] == fingerprint;
    return found;
}

static void note_fingerprint(lct_session *session, uint32_t fingerprint) {
    lct_segment *current = &session->current;
    bool known = lct_holds(session->fingerprints, session->fingerprint_count, fingerprint);
    for (int i = 0; i < session->count; i++)
        known |= lct_holds(session->segments[i].fingerprints, session->segments[i].fingerprint_count, fingerprint);
    if (known) {
        session->known_fingerprints = lct_min(session->known_fingerprints + 1, LCT_SEGMENT_FINGERPRINTS);
    } else if (current->fingerprint_count < LCT_SEGMENT_FINGERPRINTS) {
        current->fingerprints[current->fingerprint_count++] = fingerprint;
    }
}

/* A rolling hash of 64 samples picks its own rare moments, so a copy has the same fingerprints wherever it starts. */
static void take_fingerprints(lct_session *session, const int16_t *pcm, int32_t count) {
    uint64_t hash = session->hash;
    for (int32_t i = 0; i < count; i++) {
        hash = 2 * hash + (uint64_t)pcm[i] * 0x9e3779b97f4a7c15u;
        if (~hash >> (64 - LCT_FINGERPRINT_BITS) == 0) note_fingerprint(session, (uint32_t)(hash >> 20));
    }
    session->hash = hash;
}

/* A clipped recording stays at its peak, at whatever level that has since been put. */
static void measure_level(lct_session *session, const int16_t *pcm, int32_t count) {
    int32_t peak = 0;
    for (int32_t i = 0; i < count; i++) peak = lct_max(peak, pcm[i]);
    session->loud |= peak >= LCT_LOUD_SAMPLE;
    if (peak < session->peak - session->peak / 32) return;
    for (int32_t i = 0; i < count; i++) {
        if (pcm[i] > session->peak + session->peak / 32) session->peak = pcm[i], session->samples_at_peak = 0;
        session->samples_at_peak += pcm[i] >= session->peak - session->peak / 32;
    }
}

static void tick(lct_session *session) {
    int32_t frames = session->voice->statistics.frames;
    bool speaking = frames > session->frames_at_tick;
    session->stretches += speaking && !session->speaking;
    session->speaking = speaking, session->frames_at_tick = frames;
    session->loud_ticks += session->loud, session->loud = false, session->until_tick = LCT_SEGMENT_TICK;
    if (frames == 0 || frames >= LCT_SEGMENT_FRAMES) end_segment(session);
}

void lct_session_start(lct_session *session, const locutor_speaker *earlier, const uint32_t *fingerprints,
                       int32_t fingerprint_count, bool force) {
    memset(&session->earlier, 0, sizeof *session - offsetof(lct_session, earlier));
    session->earlier = earlier, session->force = force, session->until_tick = LCT_SEGMENT_TICK;
    while (session->fingerprint_count < fingerprint_count)
        session->fingerprints[session->fingerprint_count++] = *fingerprints++;
    locutor_reset(session->voice);
}

void lct_session_feed(lct_session *session, const int16_t *pcm, size_t count) {
    while (count) {
        int32_t taken = count < (size_t)session->until_tick ? (int32_t)count : session->until_tick;
        take_fingerprints(session, pcm, taken);
        measure_level(session, pcm, taken);
        if (session->count < LCT_MAX_SEGMENTS) locutor_feed(session->voice, pcm, (size_t)taken);
        pcm += taken, count -= (size_t)taken;
        if ((session->until_tick -= taken) == 0) tick(session);
    }
}

void lct_session_end_utterance(lct_session *session) {
    locutor_end_utterance(session->voice);
    end_segment(session);
    session->current.utterance++;
    session->hash = 0, session->repeating = session->loud = false, session->until_tick = LCT_SEGMENT_TICK;
}

const locutor_speaker *lct_session_finish(lct_session *session) {
    settle(session, true);
    return left_any_out(session) && session->kept_frames ? record_at(session, LCT_KEPT_RECORD) : NULL;
}
