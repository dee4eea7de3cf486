/* What a recogniser needs only for an endless stream. */
#ifndef LCT_LISTEN_H
#define LCT_LISTEN_H

#include "statistics.h"

/* It lies in the caller's memory. */
typedef struct lct_listener lct_listener;

#ifndef LOCUTOR_NO_LISTENING

/* The arena is aligned to 8 bytes, and stays so. */
lct_listener *lct_listener_alloc(const lct_table_settings *tables, lct_arena *arena);
void lct_listener_reset(lct_listener *listener);

/* For when the speakers' places change. */
void lct_listener_forget_names(lct_listener *listener);

#else /* This build has none of the code or its memory. */

#define lct_listener_alloc(tables, arena) NULL
#define lct_listener_reset(listener) (void)0
#define lct_listener_forget_names(listener) (void)0

#endif
#endif
