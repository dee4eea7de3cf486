#include "model.h"

#include "speaker.h"

enum { MAGIC, VERSION, SIZE, CRC, HEADER_WORDS };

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

static bool read_foundation(lct_model *model, lct_reader *reader) {
    return lct_bands_read(&model->bands, reader) &&
           lct_features_read(&model->features, reader, model->bands.count, LCT_MAX_FEATURES) &&
           lct_codebook_read(&model->codebook, reader, model->features.mean.count) &&
           lct_table_settings_read(&model->tables, reader, &model->codebook) &&
           lct_slopes_read(&model->slopes, reader, &model->tables, model->codebook.features);
}

static bool read_rest(lct_model *model, lct_reader *reader) {
    if (!lct_rule_read(&model->rule, reader)) return false;
    lct_read_section(reader, LCT_TAG('N', 'O', 'T', 'E'));
    model->words = lct_section_is_next(reader, LCT_WORDS_TAG) ? reader->next : NULL;
    if (model->words && !lct_words_check(reader, model->bands.count)) return false;
    model->speakers = *reader;
    while (reader->ok && reader->left) {
        if (lct_speaker_check(reader, model) != LOCUTOR_OK) return false;
    }
    return reader->ok;
}

locutor_error lct_model_read(lct_model *model, const void *bytes, size_t size) {
    if ((uintptr_t)bytes % 4) return LOCUTOR_MISALIGNED;
    lct_reader reader = {bytes, size, true};
    const uint32_t *header = lct_read_bytes(&reader, HEADER_WORDS * sizeof *header);
    if (!header || header[MAGIC] != LCT_MAGIC) return LOCUTOR_NOT_A_MODEL;
    if (header[VERSION] != LCT_FORMAT_VERSION) return LOCUTOR_NEWER_FORMAT;
    if (header[SIZE] > size || header[SIZE] < HEADER_WORDS * sizeof *header) return LOCUTOR_DAMAGED;
    reader.left -= size - header[SIZE];

    const uint8_t *foundation = reader.next;
    if (!read_foundation(model, &reader)) return LOCUTOR_DAMAGED;
    model->identity = lct_crc32(0, foundation, (size_t)(reader.next - foundation));
    bool whole = lct_crc32(model->identity, reader.next, reader.left) == header[CRC];
    return whole && read_rest(model, &reader) ? LOCUTOR_OK : LOCUTOR_DAMAGED;
}
