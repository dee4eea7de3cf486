#include "turns/listener.h"

#ifndef LOCUTOR_NO_LISTENING

#include <string.h>

typedef char listener_state_size_is_enough[sizeof(lct_listener) <= LCT_LISTENER_STATE_SIZE ? 1 : -1];

lct_listener *lct_listener_alloc(const lct_table_settings *tables, lct_arena *arena) {
    lct_listener counted, *place = lct_alloc(arena, 1, LCT_LISTENER_STATE_SIZE);
    lct_statistics_alloc(place ? &place->held : &counted.held, tables, arena);
    return place;
}

void lct_listener_reset(lct_listener *listener) {
    memset(&listener->word, 0, sizeof *listener - offsetof(lct_listener, word));
}

void lct_listener_forget_names(lct_listener *listener) {
    memset(listener->recent.names, 0, sizeof listener->recent.names);
    listener->of_turn.best = -1;
}

#endif
