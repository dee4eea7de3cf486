/* A model file, checked and then read in place (see docs/format.md). */
#ifndef LCT_MODEL_H
#define LCT_MODEL_H

#include "cepstra.h"
#include "encoder.h"
#include "locutor.h"
#include "rule.h"
#include "slopes.h"
#include "words.h"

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

locutor_error lct_model_read(lct_model *model, const void *bytes, size_t size);

/* The CRC of all the sections, and that of those on which speakers depend. False if one is cut short. */
bool lct_checksums(lct_reader sections, uint32_t *crc, uint32_t *identity);

/* As zlib's: pass 0 at first, then the result so far. */
uint32_t lct_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
