#include "recognizer/voiceprint.h"

#include "base/fixed.h"

enum { LENGTH_STEP_BITS = 6, LONGEST = 36 * LCT_OCTAVE };

/* One codeword's part of the centre plus the nuisance: what lies between a vector and its slopes. */
static void removed_q22(int32_t *row, const lct_model *model, const int16_t *nuisance_q15, int k) {
    const lct_slope_settings *slopes = &model->slopes;
    int width = model->tables.width, to_top = k & 1 ? 1 : 16; /* An even codeword has the low nibbles. */
    for (int i = 0; i < width; i++) row[i] = 0;
    for (int direction = 0; direction <= slopes->nuisance; direction++) {
        int at = direction * model->tables.codewords + k;
        int32_t amount_q15 = direction ? nuisance_q15[direction - 1] : 1 << 15;
        int32_t step = (int32_t)((int64_t)amount_q15 * (slopes->units[direction] * slopes->scales[at]) >> 23);
        const int8_t *nibbles = slopes->nibbles + at / 2 * width;
        for (int i = 0; i < width; i++) row[i] += step * ((int8_t)(nibbles[i] * to_top) >> 4);
    }
}

void lct_recall_sums(locutor *voice, const lct_speaker *earlier) {
    int width = voice->model.tables.width;
    for (int k = 0; k < voice->model.tables.codewords; k++) {
        int16_t *sums = voice->statistics.sums + k * width, heading[LCT_MAX_FEATURES];
        int32_t row[LCT_MAX_FEATURES], largest = 1;
        removed_q22(row, &voice->model, earlier->nuisance, k);
        for (int i = 0; i < width; i++) {
            heading[i] = lct_saturate(
                lct_round_shift(row[i] + (earlier->slopes[k * width + i] * earlier->numbers->unit >> 8), 6));
        }
        int32_t log_energy = lct_min(earlier->lengths[k] << LENGTH_STEP_BITS, LONGEST);
        int32_t gain_q12 = lct_exp2(12 * LCT_OCTAVE + ((log_energy - lct_log_energy(heading, width)) >> 1));
        for (int i = 0; i < width; i++) {
            row[i] = sums[i] + lct_round_shift(heading[i] * gain_q12, 12);
            largest = lct_max(largest, lct_max(row[i], -row[i]));
        }
        int excess = lct_max(lct_top_bit((uint32_t)largest) - 13, 0);
        for (int i = 0; i < width; i++) sums[i] = (int16_t)(row[i] >> excess);
    }
}

/* Sets how much of each nuisance direction to take out, and the numbers that follow from it. */
static void measure_nuisance(const locutor *voice, const lct_supervector *vector, lct_speaker_numbers *numbers,
                             int16_t *nuisance) {
    const lct_slope_settings *slopes = &voice->model.slopes;
    lct_parts parts = lct_decompose(vector, slopes, voice->kernels, nuisance);
    int32_t along_centre = parts.along_centre_q15, log_length = parts.log_remainder;
    int32_t extra_q14 = slopes->overshoot * lct_exp2(14 * LCT_OCTAVE + log_length) >> 15;
    for (int i = 0; i < slopes->nuisance; i++) {
        nuisance[i] = lct_saturate(nuisance[i] + (nuisance[i] * extra_q14 >> 14));
        along_centre -= nuisance[i] * slopes->along_centre[i + 1] >> 15;
    }
    numbers->inverse_length = lct_exp2(11 * LCT_OCTAVE - log_length);
    numbers->along_centre = lct_saturate(along_centre);
}

void lct_write_slopes(locutor *voice, const lct_speaker *blank) {
    const lct_model *model = &voice->model;
    lct_speaker_numbers *numbers = (lct_speaker_numbers *)blank->numbers;
    lct_supervector vector = lct_supervector_of(&voice->statistics, &model->slopes, &model->tables, voice->gains);
    measure_nuisance(voice, &vector, numbers, (int16_t *)blank->nuisance);

    int width = model->tables.width;
    int32_t largest = 127;
    for (int k = 0; k < model->tables.codewords; k++) {
        int16_t *sums = voice->statistics.sums + k * width;
        int32_t removed[LCT_MAX_FEATURES],
            gain_q29 = (int32_t)((int64_t)voice->gains[k] * vector.inverse_norm_q15 >> 15);
        ((uint8_t *)blank->lengths)[k] = (uint8_t)lct_round_shift(lct_log_energy(sums, width), LENGTH_STEP_BITS);
        removed_q22(removed, model, blank->nuisance, k);
        for (int i = 0; i < width; i++) {
            sums[i] = lct_saturate(lct_round_shift((sums[i] * gain_q29 >> 7) - removed[i], 6));
            largest = lct_max(largest, lct_max(sums[i], -sums[i]));
        }
    }
    int32_t narrowing_q22 = lct_divide(127 << 22, largest);
    numbers->unit = lct_divide(largest << 14, 127);
    for (int i = 0; i < model->tables.codewords * width; i++) {
        ((int8_t *)blank->slopes)[i] = (int8_t)lct_round_shift(voice->statistics.sums[i] * narrowing_q22, 22);
    }
}
