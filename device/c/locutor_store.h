/* Optional: keeps the speakers enrolled on a device in two banks of flash.
 *
 * A change writes every record to the idle bank, reads it back, and then erases the other. Whenever the power
 * fails, the next locutor_store_open finds either the old speakers or the new ones, whole. */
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
    bool (*erase)(void *context, uint32_t offset, uint32_t size); /* Always one whole bank. */
    void *context;
    uint32_t bank_size; /* A multiple of the page, and of what the flash erases at once. */
} locutor_flash;

typedef struct {
    const locutor_flash *flash;
    uint32_t offset, size; /* Where in the flash the records are, end to end. Each change moves them. */
    uint32_t sequence;
} locutor_store;

typedef enum {
    LOCUTOR_STORE_OK,
    LOCUTOR_STORE_FLASH_FAILED,
    LOCUTOR_STORE_BAD_BANK_SIZE,
    LOCUTOR_STORE_FULL,
    LOCUTOR_STORE_NO_SUCH_NAME
} locutor_store_error;

/* Only reads. Flash that holds no store is an empty one. `flash` must outlive the store. */
locutor_store_error locutor_store_open(locutor_store *store, const locutor_flash *flash);

/* Adds a speaker, in place of any of that name. After this or a removal, even a failed one, list them afresh. */
locutor_store_error locutor_store_put(locutor_store *store, const locutor_speaker *speaker);

/* Once it succeeds, neither bank holds a trace of the speaker. */
locutor_store_error locutor_store_remove(locutor_store *store, const char *name);

/* Lists the model's speakers and the stored ones, for locutor_set_speakers. Where both have a name, the
 * stored one counts. `records` is the flash at `store->offset` if it is mapped into memory, and else a copy
 * of `store->size` bytes; it must outlive the list. `*count` comes in as the list's room. A stored speaker of
 * another model is left out, and is named to `must_enrol` unless the model has them. Returns LOCUTOR_NO_ROOM
 * if some did not fit. */
locutor_error locutor_store_speakers(const locutor_store *store, const void *records, const locutor *voice,
                                     const locutor_speaker **list, size_t *count,
                                     void (*must_enrol)(void *context, const char *name));

#ifdef __cplusplus
}
#endif

#endif
