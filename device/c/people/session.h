/* The audio of one enrolment, cut into segments of about a second. Those of the one voice are kept. Noise, music,
 * other voices and audio that it has heard before are left out. */
#ifndef LCT_SESSION_H
#define LCT_SESSION_H

#include "people/clusters.h"
#include "people/same_voice.h"

typedef struct {
    int32_t frames, utterance, fingerprint_count;
    bool non_speech;
    uint32_t fingerprints[LCT_SEGMENT_FINGERPRINTS];
} lct_segment;

typedef struct {
    /* These three are the owner's to set. */
    locutor *voice;   /* Hears one segment at a time. Between segments it joins and scores records. */
    uint8_t *records; /* Room for LCT_SESSION_RECORDS without a name. */
    size_t record_size;

    const locutor_speaker *earlier; /* Or NULL. */
    bool force, repeating, loud, speaking, same_words;
    int32_t takes; /* Once it is finished: how often one phrase was said, or 0 for any other speech. */
    int32_t stretches, frames_at_tick; /* A stretch of speech ends with a pause. */
    int32_t peak;
    int64_t samples_at_peak;
    int32_t kept_frames, non_speech_frames, other_frames, noise_frames, repeated_frames, loud_ticks;
    int32_t until_tick, known_fingerprints, count, fingerprint_count;
    uint64_t hash;
    lct_segment current, segments[LCT_MAX_SEGMENTS];
    uint32_t fingerprints[LCT_MAX_FINGERPRINTS]; /* Of all that the person's record holds, and of what is kept. */
    lct_cosines cosines;
} lct_session;

enum { LCT_KEPT_RECORD = LCT_MAX_SEGMENTS, LCT_TRIAL_RECORD, LCT_SESSION_RECORDS };

bool lct_holds(const uint32_t *fingerprints, int32_t count, uint32_t fingerprint);

/* With `force` it leaves nothing out. It takes fingerprints, and hears only enough segments to tell a phrase. */
void lct_session_start(lct_session *session, const locutor_speaker *earlier, const uint32_t *fingerprints,
                       int32_t fingerprint_count, bool force);
void lct_session_feed(lct_session *session, const int16_t *pcm, size_t count);
void lct_session_end_utterance(lct_session *session);

/* After the last utterance. Returns a record of what it kept, or NULL if that is everything or nothing. */
const locutor_speaker *lct_session_finish(lct_session *session);

#endif
