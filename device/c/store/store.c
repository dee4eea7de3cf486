/* Changes the store by writing its idle bank afresh, and lists its speakers. */
#include <string.h>

#include "recognizer/state.h"
#include "store/bank.h"

enum { HEADER_SIZE = sizeof(lct_bank_header), RECORD_START = offsetof(locutor_speaker, identity) };

/* What a change does to one name. */
typedef struct {
    const char *name;               /* Its record goes. NULL for a repair. */
    const locutor_speaker *speaker; /* Its new record, or NULL. */
    enum { AS_BEFORE, SHOW_FLASHED, HIDE_FLASHED } flashed;
} change;

/* After a callback has failed, it calls no other. */
typedef struct {
    const locutor_flash *flash;
    bool ok, measuring;
    uint32_t next, end;
    uint32_t bank_crc, record_crc, source_crc; /* The first two of what it writes, the last of what it reads. */
    uint32_t page[LOCUTOR_STORE_PAGE / 4];
} writer;

static void point_at(locutor_store *store, const lct_bank *bank) {
    if (store->offset != bank->offset) store->erased = 0;
    store->offset = bank->offset, store->size = bank->header.size;
    store->sequence = bank->header.sequence, store->crc = bank->crc;
}

locutor_store_error locutor_store_open_sectors(locutor_store *store, const locutor_flash *flash, uint32_t sector_size) {
    *store = (locutor_store){0}; /* One that failed to open must not write over what it could not read. */
    if (!flash->bank_size || flash->bank_size % LOCUTOR_STORE_PAGE) return LOCUTOR_STORE_BAD_BANK_SIZE;
    if (!sector_size || sector_size % 4 || flash->bank_size % sector_size) return LOCUTOR_STORE_BAD_BANK_SIZE;
    lct_bank bank;
    lct_bank_current(&bank, flash);
    if (bank.failed) return LOCUTOR_STORE_FLASH_FAILED;
    store->flash = flash, store->sector_size = sector_size;
    point_at(store, &bank);
    return LOCUTOR_STORE_OK;
}

locutor_store_error locutor_store_open(locutor_store *store, const locutor_flash *flash) {
    return locutor_store_open_sectors(store, flash, flash->bank_size);
}

static bool is_blank(writer *out, uint32_t at, uint32_t end) {
    for (uint32_t size; (size = lct_least(end - at, sizeof out->page)) != 0; at += size) {
        out->ok = out->ok && out->flash->read(out->flash->context, at, out->page, size);
        for (uint32_t i = 0; i < size / 4; i++) {
            if (!out->ok || out->page[i] != UINT32_MAX) return false;
        }
    }
    return true;
}

/* Leaves the idle bank blank, and its first `needed` bytes fit to program. A sector that only looks blank may be
 * half erased or half written, so it is trusted only if this store erased it. */
static void clear_idle_bank(locutor_store *store, writer *out, uint32_t needed) {
    uint32_t bank = store->flash->bank_size - (store->offset - HEADER_SIZE), sector = store->sector_size;
    for (uint32_t at = 0; at < store->flash->bank_size; at += sector) {
        if ((at >= needed || at < store->erased) && is_blank(out, bank + at, bank + at + sector)) continue;
        store->erased = lct_least(store->erased, at);
        out->ok = out->ok && out->flash->erase(out->flash->context, bank + at, sector);
        if (out->ok && store->erased == at) store->erased += sector;
    }
}

static void append(writer *out, const void *data, uint32_t size) {
    if (out->measuring) {
        out->next += size;
        return;
    }
    out->ok = out->ok && size <= out->end - out->next;
    out->bank_crc = lct_crc32(out->bank_crc, data, size);
    out->record_crc = lct_crc32(out->record_crc, data, size);
    for (const uint8_t *byte = data; out->ok && size--;) {
        ((uint8_t *)out->page)[out->next++ % LOCUTOR_STORE_PAGE] = *byte++;
        if (out->next % LOCUTOR_STORE_PAGE == 0)
            out->ok =
                out->flash->program(out->flash->context, out->next - LOCUTOR_STORE_PAGE, out->page, LOCUTOR_STORE_PAGE);
    }
}

static void append_word(writer *out, uint32_t word) { append(out, &word, sizeof word); }

static void append_note(writer *out, uint32_t tag, const char *name) {
    uint32_t name_size = (uint32_t)strlen(name) + 1, padding = (0 - name_size) % 4;
    locutor_speaker start = {tag, sizeof start - RECORD_START + name_size + padding + 4, 0, name_size};
    out->record_crc = 0;
    append(out, &start, sizeof start);
    append(out, name, name_size);
    append(out, "\0\0", padding);
    append_word(out, out->record_crc);
}

/* Reads an entry, and if `keep` appends it. A record of format 1 gains a CRC. */
static void pass_on(writer *out, lct_bank *source, const lct_entry *entry, bool keep) {
    bool sealing = keep && entry->tag == LCT_FORMAT_1_SPEAKER_TAG;
    uint32_t chunk[32];
    out->record_crc = 0;
    for (uint32_t at = entry->start, size; (size = lct_least(entry->end - at, sizeof chunk)) != 0; at += size) {
        if (!out->measuring) {
            out->ok = out->ok && lct_bank_read(source, at, chunk, size);
            if (!out->ok) return;
            out->source_crc = lct_crc32(out->source_crc, chunk, size);
            if (sealing && at == entry->start) chunk[0] = LCT_SPEAKER_TAG, chunk[1] += 4;
        }
        if (keep) append(out, chunk, size);
    }
    if (sealing) append_word(out, out->record_crc);
}

/* Appends the records as they are after a change. Returns whether it makes any difference. */
static bool append_records(writer *out, lct_bank *old, const change *wanted) {
    bool differs = wanted->speaker != NULL, was_hidden = false;
    out->source_crc = lct_crc32(0, &old->header, HEADER_SIZE);
    for (lct_entry entry = {0}; out->ok && lct_next_entry(old, &entry);) {
        const char *name = entry.name.text;
        bool hides = entry.tag == LCT_REMOVED_TAG;
        bool goes = wanted->name && !strcmp(name, wanted->name) && (!hides || wanted->flashed != AS_BEFORE);
        was_hidden |= goes && hides;
        differs |= goes && !hides;
        pass_on(out, old, &entry, entry.intact && !goes);
        if (!entry.intact && !goes && *name) append_note(out, hides ? LCT_REMOVED_TAG : LCT_LOST_TAG, name);
    }
    /* A weak cell can read differently each time, so it is the very bytes copied that must have the CRC. */
    bool copied = out->measuring || old->state < LCT_BANK_CORRECTED || out->source_crc == old->crc;
    out->ok = out->ok && !old->failed && copied;

    if (wanted->flashed == HIDE_FLASHED) append_note(out, LCT_REMOVED_TAG, wanted->name);
    if (wanted->speaker) {
        lct_bank memory = {.records = (const uint8_t *)wanted->speaker};
        lct_entry whole = {.end = (uint32_t)locutor_speaker_size(wanted->speaker), .tag = wanted->speaker->tag};
        pass_on(out, &memory, &whole, true);
    }
    if (!wanted->name) return old->state == LCT_BANK_DAMAGED || old->state == LCT_BANK_CORRECTED;
    return differs || was_hidden != (wanted->flashed == HIDE_FLASHED);
}

static locutor_store_error apply(locutor_store *store, change wanted) {
    const locutor_flash *flash = store->flash;
    if (!flash) return LOCUTOR_STORE_FLASH_FAILED;
    lct_bank bank;
    lct_bank_current(&bank, flash); /* It may have decayed since the store was opened. */
    if (bank.failed) return LOCUTOR_STORE_FLASH_FAILED;
    point_at(store, &bank);

    writer out = {.flash = flash, .ok = true, .measuring = true};
    bool differs = append_records(&out, &bank, &wanted);
    lct_bank_header header = {LCT_BANK_MAGIC, bank.header.sequence + 1, out.next};
    if (out.ok && differs && header.size > flash->bank_size - LCT_BANK_OVERHEAD) return LOCUTOR_STORE_FULL;
    uint32_t pages = (header.size + LCT_BANK_OVERHEAD + LOCUTOR_STORE_PAGE - 1) / LOCUTOR_STORE_PAGE;
    /* Even with nothing to write, the idle bank may hold someone whose removal was cut short. */
    clear_idle_bank(store, &out, differs ? pages * LOCUTOR_STORE_PAGE : 0);
    if (!out.ok) return LOCUTOR_STORE_FLASH_FAILED;
    if (!differs) return wanted.name ? LOCUTOR_STORE_NO_SUCH_NAME : LOCUTOR_STORE_OK;

    uint32_t idle = flash->bank_size - (store->offset - HEADER_SIZE);
    store->erased = 0;
    out.measuring = false, out.next = idle, out.end = idle + pages * LOCUTOR_STORE_PAGE;
    append(&out, &header, sizeof header);
    append_records(&out, &bank, &wanted);
    append_word(&out, out.bank_crc);
    while (out.ok && out.next < out.end) append_word(&out, UINT32_MAX);
    if (!out.ok) return LOCUTOR_STORE_FLASH_FAILED;

    lct_bank_open(&bank, flash, idle);
    if (bank.failed) return LOCUTOR_STORE_FLASH_FAILED;
    bool took = bank.state == LCT_BANK_FLAWLESS;
    if (took) point_at(store, &bank);
    clear_idle_bank(store, &out, 0); /* The old bank, or else the flawed new one. */
    return took && out.ok ? LOCUTOR_STORE_OK : LOCUTOR_STORE_FLASH_FAILED;
}

locutor_store_error locutor_store_put(locutor_store *store, const locutor_speaker *speaker) {
    return apply(store, (change){locutor_speaker_name(speaker), speaker, AS_BEFORE});
}

locutor_store_error locutor_store_remove(locutor_store *store, const char *name) {
    return apply(store, (change){name, NULL, AS_BEFORE});
}

locutor_store_error locutor_store_forget(locutor_store *store, const locutor *voice, const char *name) {
    lct_reader rest = voice->model.speakers;
    const locutor_speaker *flashed;
    while ((flashed = lct_next_speaker(&rest)) != NULL && strcmp(locutor_speaker_name(flashed), name)) continue;
    return apply(store, (change){name, NULL, flashed ? HIDE_FLASHED : SHOW_FLASHED});
}

locutor_store_error locutor_store_repair(locutor_store *store) { return apply(store, (change){NULL, NULL, AS_BEFORE}); }

static bool is_hidden(lct_bank *bank, const char *name) {
    for (lct_entry entry = {0}; lct_next_entry(bank, &entry);) {
        if (entry.tag == LCT_REMOVED_TAG && !strcmp(entry.name.text, name)) return true;
    }
    return false;
}

locutor_error locutor_store_speakers(const locutor_store *store, const void *records, const locutor *voice,
                                     const locutor_speaker **list, size_t *count,
                                     void (*must_enrol)(void *context, const char *name)) {
    locutor_error error = LOCUTOR_OK;
    lct_bank bank = {.records = records, .header = {LCT_BANK_MAGIC, store->sequence, store->size}, .crc = store->crc};
    if (bank.header.size) lct_bank_check(&bank);

    size_t room = *count;
    *count = 0;
    lct_reader rest = voice->model.speakers;
    for (const locutor_speaker *flashed; (flashed = lct_next_speaker(&rest)) != NULL;) {
        if (is_hidden(&bank, locutor_speaker_name(flashed))) continue;
        if (*count == room) {
            error = LOCUTOR_NO_ROOM;
        } else {
            list[(*count)++] = flashed;
        }
    }
    if ((uintptr_t)records % 4) return LOCUTOR_MISALIGNED;

    for (lct_entry entry = {0}; lct_next_entry(&bank, &entry);) {
        const char *name = entry.name.text;
        if (!*name) error = LOCUTOR_DAMAGED;
        if (!*name || entry.tag == LCT_REMOVED_TAG) continue;
        size_t place = 0, size = entry.end - entry.start;
        while (place < *count && strcmp(locutor_speaker_name(list[place]), name)) place++;
        /* A record is scored where it lies, so one with a wrong bit must wait for a repair. */
        bool right = entry.intact && !(bank.bad_mask && bank.bad_at - entry.start < size);
        const locutor_speaker *speaker;
        if (!right || locutor_open_speaker(voice, &speaker, bank.records + entry.start, size) != LOCUTOR_OK) {
            if (place == *count && must_enrol) must_enrol(store->flash->context, name);
        } else if (place == room) {
            error = LOCUTOR_NO_ROOM;
        } else {
            list[place] = speaker;
            *count += place == *count;
        }
    }
    return error;
}
