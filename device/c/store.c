/* A bank is a header, the speakers' records and a CRC of both. Of two valid banks, the later one counts. */
#include <string.h>

#include "locutor_store.h"
#include "model.h"
#include "speaker.h"

#define MAGIC LCT_TAG(0x89, 'L', 'C', 'S')

typedef struct {
    uint32_t magic, sequence, size;
} header;

enum { OVERHEAD = sizeof(header) + sizeof(uint32_t) };

typedef struct {
    uint32_t offset, size;
} span;

/* One pass over the flash. After a callback has failed, it calls no other. */
typedef struct {
    const locutor_flash *flash;
    bool ok;
    uint32_t next, crc; /* Of what it writes. */
    uint32_t page[LOCUTOR_STORE_PAGE / 4];
} job;

static uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

static bool fetch(job *work, uint32_t offset, void *data, uint32_t size) {
    return work->ok = work->ok && work->flash->read(work->flash->context, offset, data, size);
}

static void erase(job *work, uint32_t bank) {
    work->ok = work->ok && work->flash->erase(work->flash->context, bank, work->flash->bank_size);
}

/* Points `store` at this bank, if the bank is valid and later than the store's. */
static void consider(job *work, uint32_t bank, locutor_store *store) {
    header head;
    if (!fetch(work, bank, &head, sizeof head) || head.magic != MAGIC) return;
    if (head.sequence <= store->sequence || head.size % 4 || head.size > work->flash->bank_size - OVERHEAD) return;
    uint32_t crc = 0, stored_crc, end = bank + (uint32_t)sizeof head + head.size;
    for (uint32_t at = bank, size; (size = least(end - at, sizeof work->page)) != 0; at += size) {
        if (fetch(work, at, work->page, size)) crc = lct_crc32(crc, work->page, size);
    }
    if (fetch(work, end, &stored_crc, sizeof stored_crc) && stored_crc == crc) {
        *store = (locutor_store){work->flash, end - head.size, head.size, head.sequence};
    }
}

locutor_store_error locutor_store_open(locutor_store *store, const locutor_flash *flash) {
    job work = {.flash = flash, .ok = true};
    locutor_store found = {flash, sizeof(header), 0, 0};
    *store = (locutor_store){0}; /* One that failed to open must not write over what it could not read. */
    if (!flash->bank_size || flash->bank_size % LOCUTOR_STORE_PAGE) return LOCUTOR_STORE_BAD_BANK_SIZE;
    consider(&work, 0, &found);
    consider(&work, flash->bank_size, &found);
    if (work.ok) *store = found;
    return work.ok ? LOCUTOR_STORE_OK : LOCUTOR_STORE_FLASH_FAILED;
}

/* Whether a record with this start lies within `left` bytes, and its name within it. */
static bool fits(const locutor_speaker *head, uint32_t left) {
    uint32_t before = offsetof(locutor_speaker, identity), after = (uint32_t)sizeof *head - before;
    return head->size % 4 == 0 && head->size >= after && head->size <= left - before &&
           head->name_size - 1 < least(head->size - after, LCT_MAX_NAME_BYTES + 1);
}

/* The record of this name, or an empty span. */
static span find(job *work, const locutor_store *store, const char *name) {
    uint32_t at = store->offset, end = at + store->size, name_size = (uint32_t)strlen(name) + 1;
    locutor_speaker head;
    while (end - at >= sizeof head && fetch(work, at, &head, sizeof head) && fits(&head, end - at)) {
        bool same = head.name_size == name_size;
        for (uint32_t i = 0, word; same && i < name_size; i += 4) {
            same = fetch(work, at + (uint32_t)sizeof head + i, &word, 4) &&
                   !memcmp(&word, name + i, least(name_size - i, 4));
        }
        if (same) return (span){at, (uint32_t)locutor_speaker_size(&head)};
        at += (uint32_t)locutor_speaker_size(&head);
    }
    return (span){end, 0};
}

/* Appends `size` bytes: those of `data`, or if it is NULL those in the flash at `from`. */
static void append(job *work, const void *data, uint32_t from, uint32_t size) {
    for (uint32_t done = 0, part; work->ok && done < size; done += part) {
        uint32_t filled = work->next % LOCUTOR_STORE_PAGE;
        void *to = work->page + filled / 4;
        part = least(size - done, LOCUTOR_STORE_PAGE - filled);
        if (data) {
            memcpy(to, (const uint8_t *)data + done, part);
        } else if (!fetch(work, from + done, to, part)) {
            return;
        }
        work->crc = lct_crc32(work->crc, to, part);
        work->next += part;
        if (filled + part == LOCUTOR_STORE_PAGE) {
            work->ok = work->flash->program(work->flash->context, work->next - LOCUTOR_STORE_PAGE, work->page,
                                            LOCUTOR_STORE_PAGE);
        }
    }
}

static locutor_store_error change(locutor_store *store, const char *name, const locutor_speaker *speaker) {
    if (!store->flash) return LOCUTOR_STORE_FLASH_FAILED;
    job work = {.flash = store->flash, .ok = true};
    uint32_t old_bank = store->offset - (uint32_t)sizeof(header), new_bank = store->flash->bank_size - old_bank;
    uint32_t added = speaker ? (uint32_t)locutor_speaker_size(speaker) : 0;
    span gone = find(&work, store, name);
    header head = {MAGIC, store->sequence + 1, store->size - gone.size + added};
    if (work.ok && head.size > store->flash->bank_size - OVERHEAD) return LOCUTOR_STORE_FULL;

    /* Even a bank that looks blank may be half erased, or may hold someone whose removal was cut short. */
    erase(&work, new_bank);
    if (work.ok && !speaker && !gone.size) return LOCUTOR_STORE_NO_SUCH_NAME;
    work.next = new_bank;
    append(&work, &head, 0, sizeof head);
    append(&work, NULL, store->offset, gone.offset - store->offset);
    append(&work, speaker, 0, added);
    append(&work, NULL, gone.offset + gone.size, store->offset + store->size - gone.offset - gone.size);
    uint32_t crc = work.crc, blank = UINT32_MAX;
    append(&work, &crc, 0, sizeof crc);
    while (work.ok && work.next % LOCUTOR_STORE_PAGE) append(&work, &blank, 0, sizeof blank);

    consider(&work, new_bank, store);
    if (store->sequence != head.sequence) return LOCUTOR_STORE_FLASH_FAILED;
    erase(&work, old_bank);
    return work.ok ? LOCUTOR_STORE_OK : LOCUTOR_STORE_FLASH_FAILED;
}

locutor_store_error locutor_store_put(locutor_store *store, const locutor_speaker *speaker) {
    return change(store, locutor_speaker_name(speaker), speaker);
}

locutor_store_error locutor_store_remove(locutor_store *store, const char *name) { return change(store, name, NULL); }

locutor_error locutor_store_speakers(const locutor_store *store, const void *records, const locutor *voice,
                                     const locutor_speaker **list, size_t *count,
                                     void (*must_enrol)(void *context, const char *name)) {
    size_t room = *count;
    *count = locutor_model_speakers(voice, list, room);
    locutor_error error = *count < locutor_model_speakers(voice, NULL, 0) ? LOCUTOR_NO_ROOM : LOCUTOR_OK;
    if ((uintptr_t)records % 4) return LOCUTOR_MISALIGNED;
    for (uint32_t at = 0; at < store->size;) {
        const locutor_speaker *record = (const void *)((const uint8_t *)records + at), *speaker;
        uint32_t left = store->size - at;
        if (left < sizeof *record || !fits(record, left)) return LOCUTOR_DAMAGED;
        const char *name = locutor_speaker_name(record);
        if (name[record->name_size - 1]) return LOCUTOR_DAMAGED;
        at += (uint32_t)locutor_speaker_size(record);

        size_t place = 0;
        while (place < *count && strcmp(locutor_speaker_name(list[place]), name)) place++;
        if (locutor_open_speaker(voice, &speaker, record, left) != LOCUTOR_OK) {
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
