#include "features/codebook.h"

bool lct_codebook_read(lct_codebook *codebook, lct_reader *model, int features) {
    lct_reader section = lct_read_section(model, LCT_TAG('B', 'O', 'O', 'K'));
    codebook->features = features;
    codebook->offset = lct_read_vector(&section, features, sizeof(int16_t));
    codebook->gain = lct_read_vector(&section, features, sizeof(int16_t));
    int codewords = lct_read_number(&section, LCT_LANES, LCT_MAX_CODEWORDS);
    codebook->bias = lct_read_bytes(&section, (size_t)codewords * sizeof(int32_t));
    lct_read_matrix(&section, &codebook->planes, codewords, features);
    return section.ok && codewords % LCT_LANES == 0 &&
           lct_all_within(codebook->planes.blocks, 2 * codewords * codebook->planes.pairs, -2 * LCT_FEATURE_LIMIT,
                          2 * LCT_FEATURE_LIMIT);
}
