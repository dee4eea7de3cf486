#include "codebook.h"

#include "fixed.h"

bool lct_codebook_read(lct_codebook *codebook, lct_reader *model, int features) {
    lct_reader section = lct_read_section(model, LCT_TAG('B', 'O', 'O', 'K'));
    codebook->features = features;
    codebook->offset = lct_read_vector(&section, features, sizeof(int16_t));
    codebook->gain = lct_read_vector(&section, features, sizeof(int16_t));
    int searched = lct_read_number(&section, 1, features);
    int codewords = lct_read_number(&section, LCT_LANES, LCT_MAX_CODEWORDS);
    codebook->bias = lct_read_bytes(&section, (size_t)codewords * sizeof(int32_t));
    lct_read_matrix(&section, &codebook->planes, codewords, searched);
    return lct_read_whole(&section) && codewords % LCT_LANES == 0;
}

void lct_weigh(int16_t *features, const int16_t *offset, const int16_t *gain, int count) {
    for (int i = 0; i < count; i++) {
        int32_t scaled = lct_round_shift(lct_saturate(features[i] - offset[i]) * gain[i], LCT_GAIN_BITS);
        features[i] = (int16_t)lct_clamp(scaled, -LCT_FEATURE_LIMIT, LCT_FEATURE_LIMIT);
    }
    if (count & 1) features[count] = 0;
}
