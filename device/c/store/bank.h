/* Reads one bank of the flash store, whole or damaged (see docs/store.md). export/store_dump.py is its twin. */
#ifndef LCT_BANK_H
#define LCT_BANK_H

#include "include/locutor_store.h"
#include "model/speaker.h"

#define LCT_BANK_MAGIC LCT_TAG(0x89, 'L', 'C', 'S')

/* Notes, which are records of nothing but a name. */
#define LCT_REMOVED_TAG LCT_TAG('G', 'O', 'N', 'E') /* The model's speaker of this name does not count. */
#define LCT_LOST_TAG LCT_TAG('L', 'O', 'S', 'T')    /* The record of this name was damaged. */

/* The records follow, and then a CRC of it all. */
typedef struct {
    uint32_t magic, sequence, size;
} lct_bank_header;

enum { LCT_BANK_OVERHEAD = sizeof(lct_bank_header) + sizeof(uint32_t) };

typedef enum {
    LCT_BANK_ABSENT,
    LCT_BANK_DAMAGED, /* Or half written. Only records with a right CRC of their own count. */
    LCT_BANK_CORRECTED,
    LCT_BANK_FLAWLESS
} lct_bank_state;

typedef struct {
    const locutor_flash *flash;
    const uint8_t *records; /* Read in place of the flash, unless NULL. */
    uint32_t offset;        /* Of the records in the flash. */
    lct_bank_header header;
    uint32_t crc;
    lct_bank_state state;
    uint32_t bad_at, bad_mask; /* The byte of the records that reading corrects, and its wrong bit or 0. */
    bool failed;               /* A read has failed, so no other is tried. */
} lct_bank;

/* A record, or a damaged stretch. Start with one that is zeroed. */
typedef struct {
    uint32_t start, end, tag;
    bool intact;
    union {
        char text[LCT_MAX_NAME_BYTES + 1]; /* Empty if it cannot be read. */
        uint32_t alignment;
    } name;
} lct_entry;

/* Reads the bank at this offset, and finds its state. */
void lct_bank_open(lct_bank *bank, const locutor_flash *flash, uint32_t offset);

/* Finds the state of a bank whose header and CRC are filled in. */
void lct_bank_check(lct_bank *bank);

/* The one of the two banks that counts. */
void lct_bank_current(lct_bank *bank, const locutor_flash *flash);

/* Reads from the records, corrected. */
bool lct_bank_read(lct_bank *bank, uint32_t at, void *data, uint32_t size);

bool lct_next_entry(lct_bank *bank, lct_entry *entry);

static inline uint32_t lct_least(uint32_t a, uint32_t b) { return a < b ? a : b; }

#endif
