#include "model/model_file.h"

#include "model/speaker.h"

enum { MAGIC, VERSION, SIZE, CRC, HEADER_WORDS };

/* Whether speakers' records depend on a section that comes before the rule. */
static bool is_in_identity(uint32_t tag) {
    return tag == LCT_TAG('B', 'A', 'N', 'D') || tag == LCT_TAG('F', 'E', 'A', 'T') ||
           tag == LCT_TAG('B', 'O', 'O', 'K') || tag == LCT_TAG('T', 'A', 'B', 'L') || tag == LCT_SLOPES_TAG ||
           tag == LCT_ENCODER_TAG || tag == LCT_LAYER_TAG || lct_is_large_tag(tag);
}

bool lct_checksums(lct_reader sections, uint32_t *crc, uint32_t *identity) {
    *crc = *identity = 0;
    for (bool before_rule = true; sections.left;) {
        const uint8_t *start = sections.next;
        uint32_t tag, crc_before = *crc;
        if (!lct_next_section(&sections, &tag).ok) return false;
        size_t size = (size_t)(sections.next - start);
        *crc = lct_crc32(*crc, start, size);
        before_rule &= tag != LCT_RULE_TAG;
        /* They usually come first, and then need no second pass. */
        if (before_rule && is_in_identity(tag))
            *identity = *identity == crc_before ? *crc : lct_crc32(*identity, start, size);
    }
    return true;
}

static bool read_identity_sections(lct_model *model, lct_reader *reader) {
    return lct_bands_read(&model->bands, reader) &&
           lct_features_read(&model->features, reader, model->bands.count, LCT_MAX_FEATURES) &&
           lct_codebook_read(&model->codebook, reader, model->features.mean.count) &&
           lct_table_settings_read(&model->tables, reader, &model->codebook) &&
           lct_slopes_read(&model->slopes, reader, &model->tables, model->codebook.features);
}

static bool read_encoder(lct_model *model, lct_reader *reader) {
    model->encoder = lct_has_section(reader, LCT_ENCODER_TAG) ? reader->next : NULL;
    model->dimensions = model->encoder ? lct_encoder_check(reader, model->bands.count) : 0;
    return !model->encoder || model->dimensions;
}

static bool read_rest(lct_model *model, lct_reader *reader) {
    if (!lct_rule_read(&model->rule, reader, lct_probe_inputs(model))) return false;
    if (!lct_read_section(reader, LCT_TAG('N', 'O', 'T', 'E')).ok) return false;
    model->words = lct_has_section(reader, LCT_WORDS_TAG) ? reader->next : NULL;
    if (model->words && !lct_words_check(reader, model->bands.count)) return false;
    model->speakers = *reader;
    for (const locutor_speaker *record; (record = lct_next_speaker(reader)) != NULL;) {
        if (lct_speaker_check(record, locutor_speaker_size(record), model) != LOCUTOR_OK) return false;
    }
    return true;
}

locutor_error lct_model_read(lct_model *model, const void *bytes, size_t size) {
    if ((uintptr_t)bytes % 4) return LOCUTOR_MISALIGNED;
    lct_reader reader = {bytes, size, true};
    const uint32_t *header = lct_read_bytes(&reader, HEADER_WORDS * sizeof *header);
    if (!header || header[MAGIC] != LCT_MAGIC) return LOCUTOR_NOT_A_MODEL;
    if (header[VERSION] != LCT_FORMAT_VERSION && !lct_is_large_format(header[VERSION]))
        return header[VERSION] < LCT_FORMAT_VERSION ? LOCUTOR_OLDER_FORMAT : LOCUTOR_NEWER_FORMAT;
    if (header[SIZE] > size || header[SIZE] < HEADER_WORDS * sizeof *header) return LOCUTOR_DAMAGED;
    reader.left -= size - header[SIZE];

    uint32_t crc;
    bool whole = lct_checksums(reader, &crc, &model->identity) && crc == header[CRC];
    if (!whole || !read_identity_sections(model, &reader)) return LOCUTOR_DAMAGED;
    if (!read_encoder(model, &reader)) return LCT_ENCODER_REFUSAL;
    return read_rest(model, &reader) ? LOCUTOR_OK : LOCUTOR_DAMAGED;
}
