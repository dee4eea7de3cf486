/* A person in a model file: their record, and then the versions of their voice that led to it. */
#ifndef LCT_HISTORY_H
#define LCT_HISTORY_H

#include "model/speaker.h"

#define LCT_HISTORY_TAG LCT_TAG('H', 'I', 'S', 'T')
#define LCT_VERSION_TAG LCT_TAG('V', 'E', 'R', 'S')

/* How a version came about. Only to undo LCT_FIRST removes a person. */
enum { LCT_FIRST, LCT_CHECKED, LCT_FORCED, LCT_PUT, LCT_PUT_AGAIN };

typedef struct {
    int32_t id; /* Stays through every change but one that puts another record in their place. */
    int32_t change;
    int32_t takes;             /* Of the one phrase that it holds, or 0. */
    int32_t fingerprint_count; /* The first so many of the history's are of its audio. */
    const locutor_speaker *record;
    const locutor_speaker *added; /* The speech that LCT_CHECKED or LCT_FORCED added to the one before, or NULL. */
} lct_version;

typedef struct {
    const uint32_t *fingerprints;
    int count;
    lct_version versions[LCT_UNDO_STEPS + 1]; /* The oldest first, and last the present one. */
} lct_history;

static inline const lct_version *lct_present(const lct_history *history) {
    return history->versions + history->count - 1;
}

/* From a person's sections. Without a model it is quick, and only the present version may be used. */
lct_history lct_read_history(lct_reader person, const lct_model *model);

/* Writes a person's sections, or with no memory just measures them. */
size_t lct_write_person(uint8_t *to, const char *name, const lct_history *history);

/* The most that those can be with so many versions, from the size of a record without a name. */
size_t lct_largest_person(size_t record_size, int versions);

/* Forgets the oldest if need be. */
void lct_push_version(lct_history *history, lct_version version);

/* After another kind of change, it is unclear whether an undo is meant to remove them. */
void lct_keep_person(lct_history *history);

/* The CRC of a record's fields and then of a name. */
uint32_t lct_first_id(const locutor_speaker *record, const char *name);

/* Whether two records differ in nothing but their names. */
bool lct_same_record(const locutor_speaker *one, const locutor_speaker *other);

#endif
