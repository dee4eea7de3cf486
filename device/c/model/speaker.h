/* A speaker's record: one section, the same in a model file, in RAM and in a flash store. */
#ifndef LCT_SPEAKER_H
#define LCT_SPEAKER_H

#include "model/model.h"

#define LCT_SPEAKER_TAG LCT_TAG('S', 'P', 'K', '2')
#define LCT_FORMAT_1_SPEAKER_TAG LCT_TAG('S', 'P', 'K', 'R') /* The same fields, without the closing CRC. */

/* The record's start. Its name and its tables follow. */
struct locutor_speaker {
    uint32_t tag, size, identity, name_size;
};

/* Laid out as in the record. */
typedef struct {
    int32_t frames, unit, inverse_length, along_centre, phrase, unused;
} lct_speaker_numbers;

typedef struct {
    const lct_speaker_numbers *numbers;
    const int8_t *table, *slopes;
    const uint8_t *lengths;
    const int16_t *nuisance;
} lct_speaker;

/* Steps over the next record among any sections, without checking it. NULL if there is none. */
const locutor_speaker *lct_next_speaker(lct_reader *sections);

/* Whether a record lies within `room` bytes, whole, and is of this model. */
locutor_error lct_speaker_check(const void *record, size_t room, const lct_model *model);
lct_speaker lct_speaker_view(const locutor_speaker *record, const lct_model *model);

static inline int32_t lct_speaker_frames(const locutor_speaker *record, const lct_model *model) {
    return lct_speaker_view(record, model).numbers->frames;
}

/* Only on a model with an encoder. It follows the nuisance, that one's padding, and its own length. */
static inline const int16_t *lct_speaker_embedding(const lct_speaker *speaker, const lct_model *model) {
    return speaker->nuisance + model->slopes.nuisance + model->slopes.nuisance % 2 + 2;
}

/* Lays a blank record out in zeroed memory, or with none just measures it. Returns its size. */
size_t lct_speaker_lay_out(void *memory, const lct_model *model, const char *name);

/* Writes the CRC of a record that is otherwise complete. */
void lct_speaker_seal(void *record);

#endif
