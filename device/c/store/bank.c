#include "store/bank.h"

#include <string.h>

enum { HEADER_SIZE = sizeof(lct_bank_header), RECORD_START = offsetof(locutor_speaker, identity) };

static bool read_flash(lct_bank *bank, uint32_t offset, void *data, uint32_t size) {
    bank->failed = bank->failed || !bank->flash->read(bank->flash->context, offset, data, size);
    return !bank->failed;
}

bool lct_bank_read(lct_bank *bank, uint32_t at, void *data, uint32_t size) {
    if (bank->records) {
        memcpy(data, bank->records + at, size);
    } else if (!read_flash(bank, bank->offset + at, data, size)) {
        return false;
    }
    if (bank->bad_at - at < size) ((uint8_t *)data)[bank->bad_at - at] ^= (uint8_t)bank->bad_mask;
    return true;
}

static uint32_t crc_of(lct_bank *bank, uint32_t crc, uint32_t at, uint32_t end) {
    uint32_t chunk[32];
    for (uint32_t size; (size = lct_least(end - at, sizeof chunk)) != 0 && lct_bank_read(bank, at, chunk, size);) {
        crc = lct_crc32(crc, chunk, size);
        at += size;
    }
    return crc;
}

/* The size of the record whose start is at `at`, or 0 if that start is impossible. */
static uint32_t read_start(lct_bank *bank, uint32_t at, locutor_speaker *start) {
    uint32_t left = bank->header.size - at, before_name = sizeof *start - RECORD_START;
    if (left < sizeof *start || !lct_bank_read(bank, at, start, sizeof *start)) return 0;
    bool fits = start->size % 4 == 0 && start->size >= before_name && start->size <= left - RECORD_START &&
                start->name_size - 1 < lct_least(start->size - before_name, LCT_MAX_NAME_BYTES + 1);
    return fits ? RECORD_START + start->size : 0;
}

static bool starts_a_record(lct_bank *bank, uint32_t at) {
    locutor_speaker start;
    return read_start(bank, at, &start) && (start.tag == LCT_SPEAKER_TAG || start.tag == LCT_FORMAT_1_SPEAKER_TAG ||
                                            start.tag == LCT_REMOVED_TAG || start.tag == LCT_LOST_TAG);
}

static bool is_sealed(lct_bank *bank, uint32_t at, uint32_t end) {
    uint32_t crc;
    return lct_bank_read(bank, end - 4, &crc, sizeof crc) && crc == crc_of(bank, 0, at, end - 4);
}

/* Goes by the name's closing zero, since its size may be what is damaged. */
static void read_name(lct_bank *bank, lct_entry *entry) {
    uint32_t at = lct_least(entry->start + sizeof(locutor_speaker), entry->end);
    uint32_t size = lct_least(entry->end - at, sizeof entry->name);
    char *name = entry->name.text;
    if (!size || !lct_bank_read(bank, at, name, size) || !memchr(name, 0, size)) name[0] = 0;
}

bool lct_next_entry(lct_bank *bank, lct_entry *entry) {
    uint32_t at = entry->start = entry->end;
    if (at == bank->header.size) return false;
    locutor_speaker start = {0, 0, 0, 0};
    entry->end += read_start(bank, at, &start);
    entry->tag = start.tag;
    /* A record of format 1 has only the bank's CRC to vouch for it. */
    lct_bank_state vouching = start.tag == LCT_FORMAT_1_SPEAKER_TAG ? LCT_BANK_CORRECTED : LCT_BANK_FLAWLESS;
    entry->intact = entry->end > at && (bank->state >= vouching || is_sealed(bank, at, entry->end));
    if (!entry->intact) {
        for (entry->end = at + 4; entry->end < bank->header.size && !starts_a_record(bank, entry->end);)
            entry->end += 4;
    }
    read_name(bank, entry);
    return !bank->failed;
}

static uint32_t syndrome_of(lct_bank *bank) {
    return bank->crc ^ crc_of(bank, lct_crc32(0, &bank->header, HEADER_SIZE), 0, bank->header.size);
}

/* Each single wrong bit changes a CRC in a way of its own. Counts the bits from that one to the CRC's end. */
static uint32_t bits_from_end(uint32_t syndrome, uint32_t bits) {
    for (uint32_t count = 1, change = 1u << 31; count <= bits; count++) {
        if (change == syndrome) return count;
        change = change >> 1 ^ (change & 1 ? 0xedb88320u : 0);
    }
    return 0;
}

/* Worse damage can pass for one bit by chance, so the records' own CRCs must bear the correction out. */
static bool correct(lct_bank *bank, uint32_t syndrome) {
    uint32_t bits = 8 * (bank->header.size + LCT_BANK_OVERHEAD), bit = bits - bits_from_end(syndrome, bits);
    if (bit == bits || bit / 32 == offsetof(lct_bank_header, size) / 4) return false;
    if (bit < 8 * HEADER_SIZE) {
        ((uint8_t *)&bank->header)[bit / 8] ^= (uint8_t)(1 << bit % 8);
    } else if (bit >= bits - 32) {
        bank->crc ^= syndrome;
    } else {
        bank->bad_at = bit / 8 - HEADER_SIZE, bank->bad_mask = 1u << bit % 8;
    }
    bank->state = LCT_BANK_CORRECTED;
    for (lct_entry entry = {0}; lct_next_entry(bank, &entry);) {
        if (!entry.intact) return false;
    }
    return true;
}

void lct_bank_check(lct_bank *bank) {
    uint32_t syndrome = syndrome_of(bank);
    bank->state = LCT_BANK_FLAWLESS;
    if (syndrome && !correct(bank, syndrome)) bank->state = LCT_BANK_DAMAGED, bank->bad_mask = 0;
}

static bool is_possible(const lct_bank *bank, uint32_t size) {
    return size % 4 == 0 && size <= bank->flash->bank_size - LCT_BANK_OVERHEAD;
}

static bool read_crc(lct_bank *bank) {
    return is_possible(bank, bank->header.size) && lct_bank_read(bank, bank->header.size, &bank->crc, 4);
}

void lct_bank_open(lct_bank *bank, const locutor_flash *flash, uint32_t offset) {
    *bank = (lct_bank){.flash = flash, .offset = offset + HEADER_SIZE};
    if (!read_flash(bank, offset, &bank->header, HEADER_SIZE)) return;
    const lct_bank_header found = bank->header;
    if (read_crc(bank)) lct_bank_check(bank);
    if (bank->state >= LCT_BANK_CORRECTED && bank->header.magic == LCT_BANK_MAGIC) return;

    /* A wrong bit in the size hides where the CRC is. */
    bank->header = found, bank->bad_mask = 0, bank->state = LCT_BANK_CORRECTED;
    for (uint32_t bit = 1; bit && found.magic == LCT_BANK_MAGIC; bit <<= 1) {
        bank->header.size = found.size ^ bit;
        if (read_crc(bank) && !syndrome_of(bank)) return;
    }
    bank->header = found;
    bank->header.size = flash->bank_size - LCT_BANK_OVERHEAD;
    bank->state = found.magic == LCT_BANK_MAGIC || starts_a_record(bank, 0) ? LCT_BANK_DAMAGED : LCT_BANK_ABSENT;
    bank->header.size = is_possible(bank, found.size) ? found.size : 0;
}

/* Stretches a damaged bank over all its intact records, and counts the speakers among them. */
static int salvage(lct_bank *bank) {
    if (bank->state == LCT_BANK_ABSENT) return -1;
    uint32_t size = bank->header.size;
    int speakers = 0;
    bank->header.size = bank->flash->bank_size - LCT_BANK_OVERHEAD;
    for (lct_entry entry = {0}; lct_next_entry(bank, &entry);) {
        if (entry.intact && entry.end > size) size = entry.end;
        speakers += entry.intact && entry.tag == LCT_SPEAKER_TAG;
    }
    bank->header.size = size;
    /* The store's very first write, if it is cut short, leaves no whole bank either. */
    return speakers || (bank->header.magic == LCT_BANK_MAGIC && bank->header.sequence > 1) ? speakers : -1;
}

void lct_bank_current(lct_bank *bank, const locutor_flash *flash) {
    lct_bank other;
    lct_bank_open(bank, flash, 0);
    if (bank->failed) return;
    lct_bank_open(&other, flash, flash->bank_size);
    if (bank->state >= LCT_BANK_CORRECTED || other.state >= LCT_BANK_CORRECTED) {
        bool later = (int32_t)(other.header.sequence - bank->header.sequence) > 0;
        if (other.state >= LCT_BANK_CORRECTED && (later || bank->state < LCT_BANK_CORRECTED)) *bank = other;
    } else if (!other.failed) {
        /* One may be a half-written copy of the other. A new speaker is written last, so such a copy has no more. */
        int mine = salvage(bank), theirs = bank->failed ? -1 : salvage(&other);
        bool failed = bank->failed;
        if (theirs > mine || (theirs == mine && other.header.sequence < bank->header.sequence)) *bank = other;
        if (mine < 0 && theirs < 0) *bank = (lct_bank){.flash = flash, .offset = HEADER_SIZE};
        bank->failed |= failed;
    }
    bank->failed |= other.failed;
}
