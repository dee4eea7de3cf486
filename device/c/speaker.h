/* A speaker's record: one SPKR section, the same in a model file, in RAM and in a flash store. */
#ifndef LCT_SPEAKER_H
#define LCT_SPEAKER_H

#include "model.h"

#define LCT_SPEAKER_TAG LCT_TAG('S', 'P', 'K', 'R')

/* The record's start. Its name and its tables follow. */
struct locutor_speaker {
    uint32_t tag, size, identity, name_size;
};

/* Laid out as in the record. */
typedef struct {
    int32_t frames, unit, inverse_length, along_centre, noisiness, oddness;
} lct_speaker_numbers;

typedef struct {
    const lct_speaker_numbers *numbers;
    const int8_t *table, *slopes;
    const uint8_t *lengths;
    const int16_t *nuisance;
} lct_speaker;

/* Steps over a record, and says whether it is whole and of this model. */
locutor_error lct_speaker_check(lct_reader *reader, const lct_model *model);
lct_speaker lct_speaker_view(const locutor_speaker *record, const lct_model *model);

/* Lays a blank record out in zeroed memory, or with none just measures it. Returns its size. */
size_t lct_speaker_lay_out(void *memory, const lct_model *model, const char *name);

#endif
