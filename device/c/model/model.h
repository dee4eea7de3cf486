/* Where the parts of a model lie in its file. */
#ifndef LCT_MODEL_H
#define LCT_MODEL_H

#include "encoder/encoder.h"
#include "features/cepstra.h"
#include "include/locutor.h"
#include "model/rule.h"
#include "model/slopes.h"
#include "words/words.h"

typedef struct {
    lct_band_settings bands;
    lct_feature_settings features;
    lct_codebook codebook;
    lct_table_settings tables;
    lct_slope_settings slopes;
    const lct_rule *rule;
    const uint8_t *encoder, *words; /* Their sections, or NULL. */
    lct_reader speakers;
    uint32_t identity;
    int32_t dimensions; /* Of the encoder's embedding, or 0. */
} lct_model;

/* The probes' inputs: one for each codeword and each nuisance direction, and then these. */
enum { LCT_COMMON_MODE, LCT_REMAINDER, LCT_SHORTNESS, LCT_ONE, LCT_LAST_INPUTS };

static inline int lct_probe_inputs(const lct_model *model) {
    return model->tables.codewords + model->slopes.nuisance + LCT_LAST_INPUTS;
}

#endif
