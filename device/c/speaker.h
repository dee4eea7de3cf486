/* A speaker's record: one SPKR section, the same in a model file, in RAM and in a flash store. */
#ifndef LCT_SPEAKER_H
#define LCT_SPEAKER_H

#include "locutor.h"
#include "statistics.h"

#define LCT_SPEAKER_TAG LCT_TAG('S', 'P', 'K', 'R')

/* The record's start. Its name and its tables follow. */
struct locutor_speaker {
    uint32_t tag, size, identity, name_size;
};

typedef struct {
    int32_t frames;
    const int8_t *table;
} lct_speaker;

/* Steps over a record, and says whether it is whole and of this model. */
locutor_error lct_speaker_check(lct_reader *reader, const lct_table_settings *settings, uint32_t identity);
lct_speaker lct_speaker_view(const locutor_speaker *record, const lct_table_settings *settings);

#endif
