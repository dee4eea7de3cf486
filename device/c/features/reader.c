#include "features/reader.h"

const void *lct_read_bytes(lct_reader *reader, size_t size) {
    const uint8_t *start = reader->next;
    if (size > (reader->left & ~(size_t)3)) reader->ok = false;
    if (!reader->ok) return NULL;
    size = (size + 3) & ~(size_t)3;
    reader->next += size;
    reader->left -= size;
    return start;
}

int32_t lct_read_number(lct_reader *reader, int32_t low, int32_t high) {
    const int32_t *number = lct_read_bytes(reader, sizeof *number);
    if (number && *number >= low && *number <= high) return *number;
    reader->ok = false;
    return low;
}

const void *lct_read_vector(lct_reader *reader, int32_t count, size_t item_size) {
    return lct_read_bytes(reader, (size_t)lct_read_number(reader, count, count) * item_size);
}

void lct_read_matrix(lct_reader *reader, lct_matrix *matrix, int rows, int columns) {
    int blocks = (rows + LCT_LANES - 1) / LCT_LANES;
    matrix->rows = rows;
    matrix->pairs = (columns + 1) / 2;
    lct_read_number(reader, blocks, blocks);
    matrix->blocks = lct_read_vector(reader, matrix->pairs, (size_t)blocks * LCT_LANES * 2 * sizeof(int16_t));
}

lct_reader lct_next_section(lct_reader *reader, uint32_t *tag) {
    lct_reader section;
    *tag = (uint32_t)lct_read_number(reader, INT32_MIN, INT32_MAX);
    section.left = (size_t)lct_read_number(reader, 0, INT32_MAX);
    if (section.left % 4) reader->ok = false;
    section.next = lct_read_bytes(reader, section.left);
    section.ok = reader->ok;
    return section;
}

lct_reader lct_read_section(lct_reader *reader, uint32_t tag) {
    for (uint32_t found;;) {
        lct_reader section = lct_next_section(reader, &found);
        if (found == tag || !section.ok) return section;
    }
}

bool lct_has_section(const lct_reader *reader, uint32_t tag) {
    lct_reader ahead = *reader;
    return lct_read_section(&ahead, tag).ok;
}

bool lct_all_within(const int16_t *values, int count, int32_t low, int32_t high) {
    for (int i = 0; i < count; i++) {
        if (values[i] < low || values[i] > high) return false;
    }
    return true;
}

uint32_t lct_crc32(uint32_t crc, const void *bytes, size_t size) {
    uint32_t nibbles[16];
    for (uint32_t i = 0; i < 16; i++) {
        nibbles[i] = i;
        for (int bit = 0; bit < 4; bit++) nibbles[i] = nibbles[i] >> 1 ^ (nibbles[i] & 1 ? 0xedb88320u : 0);
    }
    crc = ~crc;
    for (const uint8_t *byte = bytes; size--; byte++) {
        crc ^= *byte;
        crc = crc >> 4 ^ nibbles[crc & 15];
        crc = crc >> 4 ^ nibbles[crc & 15];
    }
    return ~crc;
}
