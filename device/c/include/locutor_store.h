/* Optional: keeps the speakers enrolled on a device in two banks of flash.
 *
 * A change writes every record to the idle bank, reads it back, and then erases the other. Whenever the power
 * fails, the next locutor_store_open finds either the old speakers or the new ones, whole. One decayed bit is
 * corrected, and worse damage costs the speakers whose records it touches. */
#ifndef LOCUTOR_STORE_H
#define LOCUTOR_STORE_H

#include <stdbool.h>

#include "locutor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The store programs only whole, aligned pages of this size, each once after an erase. It holds one on the
 * stack. Define it, as a multiple of 16, if your flash's smallest write does not divide it. */
#ifndef LOCUTOR_STORE_PAGE
#define LOCUTOR_STORE_PAGE 256
#endif

/* The banks are at offsets 0 and `bank_size`. A callback returns false if it failed. */
typedef struct {
    bool (*read)(void *context, uint32_t offset, void *data, uint32_t size); /* In multiples of 4 bytes. */
    bool (*program)(void *context, uint32_t offset, const void *data, uint32_t size);
    bool (*erase)(void *context, uint32_t offset, uint32_t size); /* One whole bank, or one sector. */
    void *context;
    uint32_t bank_size; /* A multiple of the page, and of what the flash erases at once. */
} locutor_flash;

typedef struct {
    const locutor_flash *flash;
    uint32_t offset, size; /* Where in the flash the records are, end to end. Each change moves them. */
    uint32_t sequence, crc, sector_size, erased; /* The store's own. */
} locutor_store;

typedef enum {
    LOCUTOR_STORE_OK,
    LOCUTOR_STORE_FLASH_FAILED,
    LOCUTOR_STORE_BAD_BANK_SIZE,
    LOCUTOR_STORE_FULL,
    LOCUTOR_STORE_NO_SUCH_NAME
} locutor_store_error;

/* Only reads. Flash that holds no store is an empty one. `flash` must outlive the store, which erases whole banks. */
locutor_store_error locutor_store_open(locutor_store *store, const locutor_flash *flash);

/* The same for flash that erases less than a bank at once: the store erases only the sectors that it uses. */
locutor_store_error locutor_store_open_sectors(locutor_store *store, const locutor_flash *flash, uint32_t sector_size);

/* Adds a speaker, in place of any of that name. After this or any change below, even a failed one, list them afresh. */
locutor_store_error locutor_store_put(locutor_store *store, const locutor_speaker *speaker);

/* Removes a stored speaker. Once it succeeds, neither bank holds a trace of their record. */
locutor_store_error locutor_store_remove(locutor_store *store, const char *name);

/* Removes a person, whether stored or flashed with the model. If the model has them, the store keeps their name, and
 * leaves that speaker out of this and any later model. */
locutor_store_error locutor_store_forget(locutor_store *store, const locutor *voice, const char *name);

/* Rewrites the store if it has decayed, and erases what a power cut left behind. Otherwise it only reads. */
locutor_store_error locutor_store_repair(locutor_store *store);

/* Lists the model's speakers and the stored ones, for locutor_set_speakers. Where both have a name, the
 * stored one counts. `records` is the flash at `store->offset` if it is mapped into memory, and else a copy
 * of `store->size` bytes; it must outlive the list. `*count` comes in as the list's room. A stored speaker who is
 * damaged, or of another model, is left out, and is named to `must_enrol` unless the model has them; that name lasts
 * only for the call. Returns LOCUTOR_NO_ROOM if some did not fit, or LOCUTOR_DAMAGED if even a name is lost.
 * Either way it lists the rest. */
locutor_error locutor_store_speakers(const locutor_store *store, const void *records, const locutor *voice,
                                     const locutor_speaker **list, size_t *count,
                                     void (*must_enrol)(void *context, const char *name));

#ifdef __cplusplus
}
#endif

#endif
