/* Statistics -> a speaker's record. */
#include <string.h>

#include "base/fixed.h"
#include "recognizer/voiceprint.h"

size_t locutor_record_size(const locutor *voice, const char *name) {
    return lct_speaker_lay_out(NULL, &voice->model, name);
}

int32_t locutor_frames_wanted(const locutor *voice, const locutor_speaker *earlier) {
    int32_t had = earlier ? lct_speaker_view(earlier, &voice->model).numbers->frames : 0;
    return lct_max(voice->model.rule->wanted_enrolment - voice->statistics.frames - had, 0);
}

static int32_t log_smoothed_total(const lct_table_settings *settings, int32_t frames) {
    return lct_log2((uint32_t)(frames * LCT_SHARES + settings->codewords * settings->smoothing));
}

/* A table is exact enough to give back the counts that made it. */
static void recall_counts(lct_statistics *statistics, const lct_table_settings *settings, const lct_speaker *earlier) {
    int32_t log_total = log_smoothed_total(settings, earlier->numbers->frames);
    for (int k = 0; k < settings->codewords; k++) {
        int32_t log_share = lct_min(earlier->table[k] * (1 << LCT_TABLE_STEP_BITS) + settings->background[k], 0);
        statistics->counts[k] +=
            lct_max(lct_round_shift(lct_exp2(log_total + log_share + LCT_OCTAVE), 1) - settings->smoothing, 0);
    }
    statistics->frames += earlier->numbers->frames;
}

static void write_table(int8_t *table, const lct_statistics *statistics, const lct_table_settings *settings) {
    int32_t log_total = log_smoothed_total(settings, statistics->frames);
    for (int k = 0; k < settings->codewords; k++) {
        int32_t log_share = lct_log2((uint32_t)(statistics->counts[k] + settings->smoothing)) - log_total;
        table[k] =
            (int8_t)lct_clamp(lct_round_shift(log_share - settings->background[k], LCT_TABLE_STEP_BITS), -127, 127);
    }
}

void lct_recall(locutor *voice, const locutor_speaker *speaker) {
    lct_speaker recalled = lct_speaker_view(speaker, &voice->model);
    recall_counts(&voice->statistics, &voice->model.tables, &recalled);
    if (voice->model.tables.width) lct_recall_sums(voice, &recalled);
    if (voice->encoder)
        lct_encoder_recall(voice->encoder, lct_speaker_embedding(&recalled, &voice->model), recalled.numbers->frames);
}

bool lct_is_phrase(const locutor *voice, const locutor_speaker *earlier, bool are_takes) {
    const lct_model *model = &voice->model;
    bool may_be_a_take = voice->statistics.frames < LCT_LEAST_FREE_SPEECH && locutor_frames_wanted(voice, earlier);
    bool was_phrase = !earlier || lct_speaker_view(earlier, model).numbers->phrase;
    return lct_phrase_margin(model->rule) && was_phrase && (are_takes || may_be_a_take);
}

void lct_write_speaker(locutor *voice, void *record, const char *name, bool is_phrase) {
    lct_speaker_lay_out(memset(record, 0, locutor_record_size(voice, name)), &voice->model, name);
    lct_speaker made = lct_speaker_view(record, &voice->model); /* The record is ours to write. */
    ((lct_speaker_numbers *)made.numbers)->frames = lct_min(voice->statistics.frames, LCT_COUNT_LIMIT);
    ((lct_speaker_numbers *)made.numbers)->phrase = is_phrase;
    write_table((int8_t *)made.table, &voice->statistics, &voice->model.tables);
    if (voice->model.tables.width) lct_write_slopes(voice, &made);
    if (voice->encoder)
        lct_encoder_write(voice->encoder, voice->kernels, (int16_t *)lct_speaker_embedding(&made, &voice->model));
    lct_speaker_seal(record);
}

locutor_error lct_enroll(locutor *voice, void *record, size_t room, const char *name, const locutor_speaker *earlier,
                         bool are_takes) {
    const lct_rule *rule = voice->model.rule;
    size_t name_size = strlen(name) + 1;
    if (name_size == 1 || name_size > LCT_MAX_NAME_BYTES + 1) return LOCUTOR_BAD_NAME;
    if ((uintptr_t)record % 4) return LOCUTOR_MISALIGNED;
    if (room < locutor_record_size(voice, name)) return LOCUTOR_NO_ROOM;
    if (voice->statistics.frames < (earlier ? rule->least_frames : rule->least_enrolment))
        return LOCUTOR_TOO_LITTLE_SPEECH;
    if (lct_is_non_speech(voice)) return LOCUTOR_NOT_SPEECH;
    if (voice->encoder && lct_encoder_lacks_embedding(voice->encoder)) return LOCUTOR_NEEDS_EMBEDDING;

    bool is_phrase = lct_is_phrase(voice, earlier, are_takes);
    if (earlier) lct_recall(voice, earlier);
    lct_write_speaker(voice, record, name, is_phrase);
    locutor_reset(voice);
    return LOCUTOR_OK;
}

locutor_error locutor_enroll(locutor *voice, void *record, size_t room, const char *name,
                             const locutor_speaker *earlier) {
    return lct_enroll(voice, record, room, name, earlier, false);
}
