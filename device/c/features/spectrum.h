/* PCM in chunks of any size -> the spectrum of each frame. */
#ifndef LCT_SPECTRUM_H
#define LCT_SPECTRUM_H

#include <stdbool.h>
#include <stddef.h>

#include "kernels/kernels.h"

typedef struct {
    const int16_t *next;
    size_t left;
} lct_pcm;

typedef struct {
    uint64_t energies[LCT_FRAME / LCT_BLOCK];
    /* Once a frame is transformed, its first hop is of no more use, and its band sums take that room. */
    union {
        struct {
            int16_t spare[2 * (LCT_MAX_BANDS + 2) - LCT_HOP];
            int16_t samples[LCT_FRAME]; /* Differences: the pre-emphasis, which also removes DC. */
        } frame;
        uint32_t sums[LCT_MAX_BANDS + 2];
    } room;
    int filled;
    int16_t previous;
    bool started;
} lct_framer;

void lct_framer_reset(lct_framer *framer);

/* Takes samples until it holds a new frame; false if they ran out first. */
bool lct_next_frame(lct_framer *framer, const lct_kernels *kernels, lct_pcm *pcm);

/* Digital silence, in any part of the frame. It says nothing of the speaker or of the room. */
bool lct_frame_is_blank(const lct_framer *framer);

/* Transforms a frame that is not blank. Returns the right shift that brought it to full scale. */
int lct_spectrum(lct_bin *bins, const lct_framer *framer, const lct_kernels *kernels);

#endif
