/* PCM -> the level of each band, with steady noise and echo taken out. */
#ifndef LCT_BANDS_H
#define LCT_BANDS_H

#include "base/arena.h"
#include "features/reader.h"
#include "features/spectrum.h"

typedef struct {
    const uint16_t *edges;
    const int16_t *ramp, *noise_table;
    int16_t count, magnitude, voice_start, voice_stop, noise_rise, echo_drop;
} lct_band_settings;

typedef struct {
    lct_framer framer;
    /* Per band: the mean level of this block of frames and of the one before, the noise floor, and what masks
     * the speech: that floor or the last block's echo. */
    int16_t *recent, *earlier, *floor, *masker;
    int frames; /* In this block. */
    int shift;  /* That of the frame whose sums the framer holds. */
} lct_bands;

typedef enum { LCT_NO_FRAME, LCT_BLANK_FRAME, LCT_SOUND_FRAME } lct_frame_kind;

/* What later stages know of a frame. After the bands comes the whole level, then a zero for padding. */
typedef struct {
    int16_t bands[LCT_MAX_BANDS + 2];
    int16_t loudness[2]; /* The whole frame and its voice bands, noise included. */
} lct_levels;

bool lct_bands_read(lct_band_settings *settings, lct_reader *model);
void lct_bands_alloc(lct_bands *state, const lct_band_settings *settings, lct_arena *arena);
void lct_bands_reset(lct_bands *state, const lct_band_settings *settings);

/* Takes samples up to the end of the next frame. After a frame of sound, call lct_levels_of once. They are
 * two calls so that the spectrum has left the stack before the levels come onto it. */
lct_frame_kind lct_next_sums(lct_bands *state, const lct_band_settings *settings, const lct_kernels *kernels,
                             lct_pcm *pcm);
void lct_levels_of(lct_bands *state, const lct_band_settings *settings, const lct_kernels *kernels, lct_levels *levels);

#endif
