#include "encoder/encoder.h"

#ifndef LOCUTOR_NO_ENCODER

#include "base/fixed.h"
#include "encoder/pool.h"

struct lct_encoder {
    lct_feature_settings settings;
    lct_features features;
    lct_layer *layers; /* They follow it. */
    lct_frames output; /* The last layer's. */
    lct_pool pool, held;
    lct_pool_scratch scratch;
    lct_large large;
    int16_t *embedding;
    int layer_count, stride; /* The last layer gives a frame for each `stride` that the first takes. */
    int waiting;             /* Frames that no layer has seen. */
};

typedef char encoder_state_size_is_enough
    [sizeof(lct_encoder) + LCT_MAX_LAYERS * sizeof(lct_layer) <= LCT_ENCODER_STATE_SIZE ? 1 : -1];

static int dimensions_of(const lct_encoder *encoder) { return encoder->pool.dimensions + encoder->large.dimensions; }

static void alloc_frames(lct_frames *frames, lct_arena *arena) {
    frames->frames = lct_alloc(arena, frames->room, (size_t)frames->frame_size);
}

/* Where the arena only counts, no layer is kept, which spares the stack. */
static bool lay_out(lct_encoder *encoder, lct_reader *model, int bands, lct_arena *arena) {
    if (!lct_large_lay_out(&encoder->large, *model, arena)) return false;
    lct_reader section = lct_read_section(model, LCT_ENCODER_TAG);
    encoder->layer_count = lct_read_number(&section, 1, LCT_MAX_LAYERS);
    if (!lct_pool_read(&encoder->pool, &section)) return false;
    if (!lct_features_read(&encoder->settings, model, bands, LCT_MAX_FEATURES)) return false;
    encoder->held = encoder->pool;
    lct_pool_alloc(&encoder->pool, arena);
    lct_pool_alloc(&encoder->held, arena);
    encoder->scratch = lct_pool_alloc_scratch(&encoder->pool, arena);
    encoder->embedding = lct_alloc(arena, dimensions_of(encoder), sizeof(int16_t));
    lct_features_alloc(&encoder->features, &encoder->settings, arena);

    lct_frames *shape = &encoder->output;
    *shape = (lct_frames){.bands = encoder->settings.mean.count, .channels = 2, .room = LCT_ENCODER_BATCH};
    encoder->stride = 1;
    for (int i = 0; i < encoder->layer_count; i++) {
        lct_layer counted, *layer = arena->memory ? encoder->layers + i : &counted;
        if (!lct_layer_read(layer, model, shape)) return false;
        if ((encoder->stride *= layer->time_stride) > LCT_ENCODER_BATCH) return false;
        alloc_frames(&layer->input, arena);
    }
    shape->frame_size = shape->channels;
    alloc_frames(shape, arena);
    return shape->bands == 1 && shape->channels == encoder->pool.channels;
}

int lct_encoder_check(lct_reader *model, int bands) {
    lct_encoder encoder;
    lct_arena counting = {NULL, 0};
    return lay_out(&encoder, model, bands, &counting) ? dimensions_of(&encoder) : 0;
}

lct_encoder *lct_encoder_alloc(const uint8_t *sections, int bands, lct_arena *arena) {
    lct_encoder counted, *place = lct_alloc(arena, 1, LCT_ENCODER_STATE_SIZE);
    size_t start = arena->used;
    lct_reader reader = {sections, SIZE_MAX, true};
    if (place) place->layers = (lct_layer *)(place + 1);
    lay_out(place ? place : &counted, &reader, bands, arena);
    arena->used += (arena->used - start) % 8;
    return place;
}

void lct_encoder_restart(lct_encoder *encoder) {
    lct_features_reset(&encoder->features, &encoder->settings);
    for (int i = 0; i < encoder->layer_count; i++) lct_layer_reset(&encoder->layers[i]);
    encoder->waiting = 0;
    encoder->large.has_current = false;
}

/* No layer looks ahead, so when this runs changes only the speed. */
static void run_layers(lct_encoder *encoder, const lct_kernels *kernels) {
    if (!encoder->waiting) return;
    encoder->waiting = encoder->output.count = 0;
    for (int i = 1; i <= encoder->layer_count; i++) {
        lct_frames *output = i < encoder->layer_count ? &encoder->layers[i].input : &encoder->output;
        lct_layer_run(&encoder->layers[i - 1], kernels, output);
    }
    for (int i = 0; i < encoder->output.count; i++) lct_pool_add(&encoder->pool, lct_frame_at(&encoder->output, i));
}

/* Activations have no sign, so a feature's rise and its fall are a channel each. */
static void add_frame(lct_encoder *encoder, const lct_kernels *kernels, const int16_t *features) {
    lct_frames *input = &encoder->layers[0].input;
    uint8_t *frame = lct_frame_at(input, input->count++) + input->margin;
    for (int band = 0, bands = input->bands; band < bands; band++) {
        int32_t value = lct_round_shift(features[band], LCT_INPUT_SHIFT);
        frame[2 * band] = (uint8_t)lct_clamp(value, 0, LCT_ACTIVATION_LIMIT);
        frame[2 * band + 1] = (uint8_t)lct_clamp(-value, 0, LCT_ACTIVATION_LIMIT);
    }
    if (++encoder->waiting == LCT_ENCODER_BATCH) run_layers(encoder, kernels);
}

void lct_encoder_push(lct_encoder *encoder, const lct_kernels *kernels, const lct_levels *levels) {
    int16_t features[LCT_MAX_FEATURES];
    if (lct_features_push(&encoder->features, &encoder->settings, kernels, levels, features)) {
        add_frame(encoder, kernels, features);
    }
}

void lct_encoder_drain(lct_encoder *encoder, const lct_kernels *kernels) {
    int16_t features[LCT_MAX_FEATURES];
    lct_gate gate = encoder->features.gate;
    while (lct_features_drain(&encoder->features, &encoder->settings, kernels, features)) {
        add_frame(encoder, kernels, features);
    }
    run_layers(encoder, kernels);
    lct_encoder_restart(encoder);
    encoder->features.gate = gate;
}

void lct_encoder_forget(lct_encoder *encoder, const lct_kernels *kernels) {
    run_layers(encoder, kernels);
    lct_pool_reset(&encoder->pool);
    lct_large_forget(&encoder->large);
}

void lct_encoder_swap(lct_encoder *encoder, const lct_kernels *kernels) {
    run_layers(encoder, kernels);
    lct_pool own = encoder->pool;
    encoder->pool = encoder->held, encoder->held = own;
    lct_large_sum sum = encoder->large.sum;
    encoder->large.sum = encoder->large.held, encoder->large.held = sum;
}

void lct_encoder_merge(lct_encoder *encoder) {
    lct_pool_merge(&encoder->pool, &encoder->held);
    lct_large_merge(&encoder->large);
}

void lct_encoder_recall(lct_encoder *encoder, const int16_t *embedding, int32_t frames) {
    lct_pool_recall(&encoder->pool, embedding, frames);
    lct_large_add(&encoder->large, embedding + encoder->pool.dimensions, frames);
}

void lct_encoder_write(lct_encoder *encoder, const lct_kernels *kernels, int16_t *embedding) {
    run_layers(encoder, kernels);
    lct_pool_embed(&encoder->pool, &encoder->scratch, kernels, encoder->stride, embedding);
    lct_to_unit_length(embedding + encoder->pool.dimensions, encoder->large.sum.values, encoder->large.dimensions);
}

const int16_t *lct_encoder_embed(lct_encoder *encoder, const lct_kernels *kernels) {
    lct_encoder_write(encoder, kernels, encoder->embedding);
    return encoder->embedding;
}

/* A record is not trusted to have unit length, so the sum may wrap. */
static int32_t cosine_q15(const int16_t *one, const int16_t *other, int dimensions) {
    uint32_t sum = 0;
    for (int i = 0; i < dimensions; i++) sum += (uint32_t)(one[i] * other[i]);
    return lct_saturate((int32_t)sum >> (2 * LCT_EMBEDDING_BITS - 15));
}

int32_t lct_encoder_compare_q15(const lct_encoder *encoder, const int16_t *one, const int16_t *other, int32_t weight) {
    int own = encoder->pool.dimensions;
    return (cosine_q15(one, other, own) * weight >> 12) +
           (cosine_q15(one + own, other + own, encoder->large.dimensions) * encoder->large.weight >> 12);
}

lct_large *lct_encoder_large(lct_encoder *encoder) { return &encoder->large; }

void lct_encoder_count_speech(lct_encoder *encoder) {
    lct_large *large = &encoder->large;
    if (large->has_current) lct_large_add(large, large->current, 1);
    large->sum.lacking |= !large->has_current;
}

bool lct_encoder_lacks_embedding(const lct_encoder *encoder) {
    return encoder->large.dimensions && encoder->large.sum.lacking;
}

void lct_encoder_ask(lct_encoder *encoder, uint32_t start, uint32_t end, bool final) {
    lct_large *large = &encoder->large;
    if (!large->embedder) return;
    const float *values = large->embedder(large->context, start, end, final);
    lct_large_forget(large);
    if (values && lct_large_take(large, values)) lct_large_add(large, large->current, 1);
}

#endif
