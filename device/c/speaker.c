#include "speaker.h"

const char *locutor_speaker_name(const locutor_speaker *speaker) { return (const char *)(speaker + 1); }

size_t locutor_speaker_size(const locutor_speaker *speaker) {
    return offsetof(locutor_speaker, identity) + speaker->size;
}

static locutor_error parse(lct_speaker *speaker, lct_reader *reader, const lct_table_settings *settings,
                           uint32_t identity) {
    lct_reader section = lct_read_section(reader, LCT_SPEAKER_TAG);
    const uint32_t *enrolled_on = lct_read_bytes(&section, sizeof *enrolled_on);
    int32_t name_size = lct_read_number(&section, 1, LCT_MAX_NAME_BYTES + 1);
    const char *name = lct_read_bytes(&section, (size_t)name_size);
    bool named = section.ok && name[name_size - 1] == 0;
    speaker->frames = lct_read_number(&section, 1, LCT_COUNT_LIMIT);
    speaker->table = lct_read_vector(&section, settings->codewords, 1);
    if (named && *enrolled_on != identity) return LOCUTOR_OTHER_MODEL;
    return named && lct_read_whole(&section) ? LOCUTOR_OK : LOCUTOR_DAMAGED;
}

locutor_error lct_speaker_check(lct_reader *reader, const lct_table_settings *settings, uint32_t identity) {
    lct_speaker unused;
    return parse(&unused, reader, settings, identity);
}

lct_speaker lct_speaker_view(const locutor_speaker *record, const lct_table_settings *settings) {
    lct_speaker speaker;
    lct_reader reader = {(const void *)record, locutor_speaker_size(record), true};
    parse(&speaker, &reader, settings, record->identity);
    return speaker;
}
