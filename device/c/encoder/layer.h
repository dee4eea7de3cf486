/* One convolution of the encoder, over time and bands, with the frames that it still needs. */
#ifndef LCT_LAYER_H
#define LCT_LAYER_H

#include "base/arena.h"
#include "features/reader.h"

#define LCT_LAYER_TAG LCT_TAG('L', 'A', 'Y', 'R')

/* Frames of bands of channels, a byte each. Each frame has zeros before and after its bands. */
typedef struct {
    uint8_t *frames;
    int bands, channels, margin, frame_size; /* The last two are in bytes. */
    int count, room;
} lct_frames;

typedef struct {
    lct_filter filter;
    lct_frames input;
    int time_stride, band_stride, window, residual; /* It reads among `window` frames. */
} lct_layer;

/* `shape` has the bands and channels of the layer's input, and as `room` the most frames that come at once.
 * It gets those of the output. */
bool lct_layer_read(lct_layer *layer, lct_reader *model, lct_frames *shape);
void lct_layer_reset(lct_layer *layer);

/* Appends all the frames that its input now allows. */
void lct_layer_run(lct_layer *layer, const lct_kernels *kernels, lct_frames *output);

static inline uint8_t *lct_frame_at(const lct_frames *frames, int index) {
    return frames->frames + index * frames->frame_size;
}

#endif
