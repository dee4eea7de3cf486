#include "encoder/layer.h"

#ifndef LOCUTOR_NO_ENCODER

#include <string.h>

#define SITES (8 * LCT_SITE_GROUP)

static bool read_filter(lct_filter *filter, lct_reader *section) {
    filter->channels = LCT_LANES * lct_read_number(section, 1, LCT_MAX_CHANNELS / LCT_LANES);
    filter->taps = lct_read_number(section, 1, LCT_MAX_TAPS);
    filter->length = 4 * lct_read_number(section, 1, LCT_MAX_PATCH / 4 / filter->taps);
    filter->weights = lct_read_bytes(section, (size_t)(filter->channels * filter->taps * filter->length));
    filter->bias = lct_read_vector(section, filter->channels, sizeof(int32_t));
    filter->shift = lct_read_vector(section, filter->channels, sizeof(int32_t));
    return section->ok && filter->length % 8 == 0 &&
           lct_all_int32_within(filter->bias, filter->channels, -(1 << 30), 1 << 30) &&
           lct_all_int32_within(filter->shift, filter->channels, 0, 30);
}

bool lct_layer_read(lct_layer *layer, lct_reader *model, lct_frames *shape) {
    lct_reader section = lct_read_section(model, LCT_LAYER_TAG);
    lct_filter *filter = &layer->filter;
    int span = lct_read_number(&section, 1, LCT_MAX_PATCH);
    int time_stride = layer->time_stride = lct_read_number(&section, 1, LCT_MAX_TAPS);
    int band_stride = layer->band_stride = lct_read_number(&section, 1, span);
    int dilation = lct_read_number(&section, 1, 16), spare = span - band_stride;
    layer->residual = lct_read_number(&section, 0, 1);
    if (!read_filter(filter, &section) || time_stride > filter->taps) return false;
    if (filter->length != span * shape->channels || shape->bands % band_stride) return false;
    if (layer->residual && (time_stride * band_stride > 1 || filter->channels != shape->channels)) return false;

    layer->window = (filter->taps - 1) * dilation + 1;
    layer->input = *shape;
    layer->input.margin = (spare + 1) / 2 * shape->channels;
    layer->input.frame_size = (shape->bands + spare) * shape->channels;
    layer->input.room += layer->window - 1;
    filter->tap_step = dilation * layer->input.frame_size;
    shape->bands /= band_stride;
    shape->channels = filter->channels;
    shape->room = (shape->room + time_stride - 1) / time_stride;
    return true;
}

void lct_layer_reset(lct_layer *layer) {
    memset(layer->input.frames, 0, (size_t)(layer->input.room * layer->input.frame_size));
    layer->input.count = layer->window - layer->time_stride;
}

void lct_layer_run(lct_layer *layer, const lct_kernels *kernels, lct_frames *output) {
    lct_frames *input = &layer->input;
    lct_site sites[SITES];
    const int to_own_place = (layer->window - 1) * input->frame_size + input->margin;
    const int patch_step = layer->band_stride * input->channels, bands = output->bands, channels = output->channels;
    int used = 0, count = 0;
    for (; used + layer->window <= input->count; used += layer->time_stride) {
        const uint8_t *patch = lct_frame_at(input, used);
        uint8_t *out = lct_frame_at(output, output->count++) + output->margin;
        for (int band = 0; band < bands; band++) {
            const uint8_t *own = patch + band * patch_step;
            sites[count++] = (lct_site){own, layer->residual ? own + to_own_place : NULL, out + band * channels};
            if (count == SITES) kernels->convolve(&layer->filter, sites, count), count = 0;
        }
    }
    for (; count % LCT_SITE_GROUP; count++) sites[count] = sites[count - 1];
    kernels->convolve(&layer->filter, sites, count);
    input->count -= used;
    memmove(input->frames, lct_frame_at(input, used), (size_t)(input->count * input->frame_size));
}

#endif
