#include "people/names.h"

#include <string.h>

enum { NOT_UTF8 = -1, INVISIBLE = 0 };

/* Steps over one character, or over one byte of what is none. */
static int32_t next_character(const char **text) {
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)(*text)++;
    if (bytes[0] < 0x80) return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return NOT_UTF8;
    int more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    int32_t character = bytes[0] & 0x3f >> more;
    for (int i = 1; i <= more; i++) {
        if (bytes[i] >> 6 != 2) return NOT_UTF8;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    if (character < least[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11) return NOT_UTF8;
    *text += more;
    return character;
}

/* Lower case for a letter, and a plain space for any blank. */
static int32_t fold(int32_t character) {
    for (size_t i = 0; i < sizeof lct_folds / sizeof *lct_folds && lct_folds[i].first <= character; i++) {
        const lct_fold *run = lct_folds + i;
        int32_t distance = character - run->first;
        if (character <= run->last && distance % run->step == 0)
            return run->folded + (run->folded > ' ' ? distance : 0);
    }
    return character;
}

/* A joiner, variation selector or tag only shapes the character before it. */
static bool is_shaper(int32_t code) {
    return (code >= 0x180b && code <= 0x180f) || code >> 1 == 0x200c >> 1 || code >> 4 == 0xfe0 || code >> 12 == 0xe0;
}

bool lct_trim_name(lct_name trimmed, const char *name) {
    const char *start = NULL, *stop = NULL;
    bool visible = false;
    while (*name) {
        const char *before = name;
        int32_t character = next_character(&name);
        if (character < ' ' || (character >= 0x7f && character < 0xa0)) return false;
        if (fold(character) > ' ') start = start ? start : before, stop = name, visible |= !is_shaper(character);
    }
    if (!visible || stop - start > LCT_MAX_NAME_BYTES) return false;
    memmove(trimmed, start, (size_t)(stop - start));
    trimmed[stop - start] = 0;
    return true;
}

/* The next letter, folded and doubled, plus 1 if blanks came before it. 0 at the end. */
static int32_t next_letter(const char **name) {
    for (bool spaced = false; **name;) {
        int32_t folded = fold(next_character(name));
        if (folded != ' ' && folded != INVISIBLE) return 2 * folded + spaced;
        spaced |= folded == ' ';
    }
    return 0;
}

bool lct_same_name(const char *one, const char *other) {
    int32_t mine = next_letter(&one) & ~1, theirs = next_letter(&other) & ~1;
    while (mine && mine == theirs) mine = next_letter(&one), theirs = next_letter(&other);
    return mine == theirs;
}
