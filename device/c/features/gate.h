/* Tells sound from the room's own level, by two floors that drop at once and rise slowly. */
#ifndef LCT_GATE_H
#define LCT_GATE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int margin, rise, run, before, after;
} lct_gate_settings;

typedef struct {
    int16_t floors[2];
    int16_t level;  /* Of all the latest frame. */
    int loud_run;   /* Loud frames in a row, up to `run`. */
    int since_open; /* Frames since such a run last stood, up to just past `before + after`. */
} lct_gate;

void lct_gate_reset(lct_gate *gate, const lct_gate_settings *settings);

/* Takes a frame's loudness, or NULL past the end. Says whether to keep the frame `before` frames back. */
bool lct_gate_step(lct_gate *gate, const lct_gate_settings *settings, const int16_t loudness[2]);

#endif
