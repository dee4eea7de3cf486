#include "model/slopes.h"

#include "base/fixed.h"

bool lct_slopes_read(lct_slope_settings *settings, lct_reader *model, lct_table_settings *tables, int features) {
    settings->directions = settings->nuisance = tables->width = 0;
    if (!lct_has_section(model, LCT_SLOPES_TAG)) return true;

    lct_reader section = lct_read_section(model, LCT_SLOPES_TAG);
    int codewords = tables->codewords, width = tables->width = (features + 1) & ~1;
    settings->relevance = lct_read_number(&section, 1, 2048);
    settings->overshoot = lct_read_number(&section, 0, INT16_MAX);
    settings->nuisance = lct_read_number(&section, 0, LCT_MAX_NUISANCE);
    int count = settings->directions = lct_read_number(&section, settings->nuisance + 1, LCT_MAX_DIRECTIONS);
    settings->units = (const void *)section.next;
    for (int i = 0; i < count; i++) lct_read_number(&section, 0, LCT_MAX_UNIT);
    settings->along_centre = lct_read_vector(&section, count, sizeof(int16_t));
    lct_read_number(&section, count, count);
    settings->scales = lct_read_vector(&section, codewords, (size_t)count);
    lct_read_number(&section, count, count);
    lct_read_number(&section, codewords / 2, codewords / 2);
    settings->nibbles = lct_read_vector(&section, width, (size_t)(count * codewords / 2));
    return section.ok;
}

int32_t lct_log_energy(const int16_t *row, int width) {
    uint64_t energy = 0;
    for (int i = 0; i < width; i++) energy += (uint32_t)(row[i] * row[i]);
    return lct_log2((uint32_t)(energy >> 6) + 64) + 6 * LCT_OCTAVE;
}

/* Each codeword's sums are brought to the length sqrt(n / (n + relevance)), in Q29. */
lct_supervector lct_supervector_of(const lct_statistics *statistics, const lct_slope_settings *settings,
                                   const lct_table_settings *tables, int32_t *gains) {
    int32_t norm_squared_q16 = 0;
    for (int k = 0; k < tables->codewords; k++) {
        int32_t count = statistics->counts[k];
        gains[k] = 0;
        if (count == 0) continue;
        int32_t log_weight = lct_log2((uint32_t)count) - lct_log2((uint32_t)(count + settings->relevance));
        int32_t log_energy = lct_log_energy(statistics->sums + k * tables->width, tables->width);
        gains[k] = lct_exp2(29 * LCT_OCTAVE + ((log_weight - log_energy) >> 1));
        norm_squared_q16 += lct_exp2(16 * LCT_OCTAVE + log_weight);
    }
    int32_t log_norm = (lct_log2((uint32_t)norm_squared_q16) - 16 * LCT_OCTAVE) >> 1;
    return (lct_supervector){{statistics->sums, gains, tables->codewords, tables->width},
                             lct_exp2(15 * LCT_OCTAVE - log_norm)};
}

int32_t lct_product_q15(const lct_supervector *vector, int64_t sum, int32_t unit_q30) {
    return lct_saturate((int32_t)(((sum >> 14) * vector->inverse_norm_q15 >> 15) * unit_q30 >> 30));
}

static int16_t coordinate_q15(const lct_supervector *vector, const lct_slope_settings *settings,
                              const lct_kernels *kernels, int direction) {
    int first = direction * vector->rows.count;
    int64_t sum = kernels->dot_nibbles(&vector->rows, settings->nibbles + first / 2 * vector->rows.width,
                                       settings->scales + first);
    return lct_saturate(lct_product_q15(vector, sum, settings->units[direction]) - settings->along_centre[direction]);
}

lct_parts lct_decompose(const lct_supervector *vector, const lct_slope_settings *settings, const lct_kernels *kernels,
                        int16_t *nuisance_q15) {
    int32_t along_centre = coordinate_q15(vector, settings, kernels, 0);
    int32_t squared_q15 = (1 << 15) - 2 * along_centre - settings->along_centre[0];
    for (int i = 0; i < settings->nuisance; i++) {
        nuisance_q15[i] = coordinate_q15(vector, settings, kernels, i + 1);
        squared_q15 -= nuisance_q15[i] * nuisance_q15[i] >> 15;
    }
    return (lct_parts){along_centre,
                       (lct_log2((uint32_t)lct_clamp(squared_q15, 1 << 9, 1 << 16)) - 15 * LCT_OCTAVE) >> 1};
}
