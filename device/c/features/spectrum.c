#include "features/spectrum.h"

#include "base/fixed.h"

enum { BLOCKS = LCT_FRAME / LCT_BLOCK, OVERLAP = LCT_FRAME - LCT_HOP };

void lct_framer_reset(lct_framer *framer) {
    framer->filled = 0;
    framer->started = false;
}

/* Assigning these copies several words at a time, where a small C library's memcpy may go byte by byte. */
typedef union {
    int16_t samples[OVERLAP / 10];
    uint32_t alignment;
} stretch;

static void slide(lct_framer *framer) {
    int16_t *frame = framer->room.frame.samples;
    stretch *to = (stretch *)frame;
    const stretch *from = (const stretch *)(frame + LCT_HOP), *end = (const stretch *)(frame + LCT_FRAME);
    while (from != end) *to++ = *from++;
    for (int block = 0; block < OVERLAP / LCT_BLOCK; block++) {
        framer->energies[block] = framer->energies[block + LCT_HOP / LCT_BLOCK];
    }
    framer->filled = OVERLAP;
}

bool lct_next_frame(lct_framer *framer, const lct_kernels *kernels, lct_pcm *pcm) {
    if (pcm->left == 0) return false;
    if (framer->filled == LCT_FRAME) slide(framer);
    if (!framer->started) framer->previous = pcm->next[0];
    framer->started = true;

    int16_t *frame = framer->room.frame.samples;
    int from = framer->filled, count = LCT_FRAME - from;
    if (pcm->left < (size_t)count) count = (int)pcm->left;
    frame[from] = lct_saturate((int32_t)pcm->next[0] - framer->previous);
    kernels->difference(frame + from + 1, pcm->next, count - 1);
    framer->previous = pcm->next[count - 1];
    framer->filled += count;
    pcm->next += count;
    pcm->left -= (size_t)count;

    for (unsigned block = (unsigned)from / LCT_BLOCK; (int)(block + 1) * LCT_BLOCK <= framer->filled; block++)
        framer->energies[block] = kernels->energy(frame + block * LCT_BLOCK);
    return framer->filled == LCT_FRAME;
}

bool lct_frame_is_blank(const lct_framer *framer) {
    for (int block = 0; block < BLOCKS; block++) {
        if (framer->energies[block] == 0) return true;
    }
    return false;
}

int lct_spectrum(lct_bin *bins, const lct_framer *framer, const lct_kernels *kernels) {
    uint64_t energy = 0;
    for (int block = 0; block < BLOCKS; block++) energy += framer->energies[block];
    /* 15 bits undo the window's Q15, and one more is the first stage's halving. */
    int shift = 16 + ((lct_top_bit64(energy) + 2 - LCT_ENERGY_BITS) >> 1);
    kernels->transform(bins, framer->room.frame.samples, shift);
    return shift;
}
