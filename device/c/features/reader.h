/* A cursor over untrusted model bytes. After a failed check it yields only harmless values, so a
 * section's parser reads straight through and tests `ok` once, before it looks inside any array. */
#ifndef LCT_READER_H
#define LCT_READER_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/kernels.h"

#define LCT_TAG(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

typedef struct {
    const uint8_t *next; /* Always a multiple of 4. */
    size_t left;
    bool ok;
} lct_reader;

/* The next `size` bytes, in place. */
const void *lct_read_bytes(lct_reader *reader, size_t size);
int32_t lct_read_number(lct_reader *reader, int32_t low, int32_t high);
/* An array whose stored length must be `count`. */
const void *lct_read_vector(lct_reader *reader, int32_t count, size_t item_size);
void lct_read_matrix(lct_reader *reader, lct_matrix *matrix, int rows, int columns);
/* Steps over the next section, whatever it is. Returns a reader of its fields. */
lct_reader lct_next_section(lct_reader *reader, uint32_t *tag);
/* The same for the next section with this tag. Sections before it, and fields after the ones that its parser
 * knows, may be a later release's, and are passed over. */
lct_reader lct_read_section(lct_reader *reader, uint32_t tag);
bool lct_has_section(const lct_reader *reader, uint32_t tag);

/* As zlib's: pass 0 at first, then the result so far. */
uint32_t lct_crc32(uint32_t crc, const void *bytes, size_t size);

bool lct_all_within(const int16_t *values, int count, int32_t low, int32_t high);

static inline bool lct_all_int32_within(const int32_t *values, int count, int32_t low, int32_t high) {
    for (int i = 0; i < count; i++) {
        if (values[i] < low || values[i] > high) return false;
    }
    return true;
}

#endif
