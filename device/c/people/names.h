/* People's names: which may be given, and when two are the same. */
#ifndef LCT_NAMES_H
#define LCT_NAMES_H

#include <stdbool.h>

#include "base/constants.h"

typedef char lct_name[LCT_MAX_NAME_BYTES + 1];

/* Copies a name without the blanks at its ends. False if it cannot be one. */
bool lct_trim_name(lct_name trimmed, const char *name);

/* Whether they differ only in case, spacing and invisible marks. */
bool lct_same_name(const char *one, const char *other);

#endif
