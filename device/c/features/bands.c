#include "features/bands.h"

#include "base/compiler.h"
#include "base/fixed.h"

bool lct_bands_read(lct_band_settings *settings, lct_reader *model) {
    lct_reader section = lct_read_section(model, LCT_TAG('B', 'A', 'N', 'D'));
    settings->magnitude = (int16_t)lct_read_number(&section, 0, 1);
    settings->count = (int16_t)(lct_read_number(&section, 3, LCT_MAX_BANDS + 2) - 2);
    settings->edges = lct_read_bytes(&section, (size_t)(settings->count + 2) * sizeof(uint16_t));
    settings->ramp = lct_read_bytes(&section, LCT_BINS * sizeof(int16_t));
    settings->voice_start = (int16_t)lct_read_number(&section, 0, settings->count);
    settings->voice_stop = (int16_t)lct_read_number(&section, settings->voice_start, settings->count);
    settings->noise_rise = (int16_t)lct_read_number(&section, 0, 1024);
    settings->echo_drop = (int16_t)lct_read_number(&section, 0, INT16_MAX);
    settings->noise_table = lct_read_bytes(&section, LCT_NOISE_STEPS * sizeof(int16_t));
    if (!section.ok) return false;

    for (int band = 0; band <= settings->count; band++) {
        if (settings->edges[band] > settings->edges[band + 1]) return false;
    }
    return settings->edges[settings->count + 1] <= LCT_BINS && lct_all_within(settings->ramp, LCT_BINS, 0, INT16_MAX) &&
           lct_all_within(settings->noise_table, LCT_NOISE_STEPS, -4096, 4096);
}

void lct_bands_alloc(lct_bands *state, const lct_band_settings *settings, lct_arena *arena) {
    state->floor = lct_alloc(arena, settings->count, sizeof(int16_t));
    state->recent = lct_alloc(arena, settings->count, sizeof(int16_t));
    state->earlier = lct_alloc(arena, settings->count, sizeof(int16_t));
    state->masker = lct_alloc(arena, settings->count, sizeof(int16_t));
}

void lct_bands_reset(lct_bands *state, const lct_band_settings *settings) {
    for (int band = 0; band < settings->count; band++) {
        state->floor[band] = state->masker[band] = INT16_MAX;
        state->earlier[band] = INT16_MIN;
        state->recent[band] = 0;
    }
    state->frames = 0;
    lct_framer_reset(&state->framer);
}

static uint32_t total(const uint32_t *sums, int start, int stop) {
    uint32_t sum = 0;
    for (int band = start; band < stop; band++) sum += sums[band];
    return sum;
}

static void measure(lct_levels *levels, lct_bands *state, const lct_band_settings *settings,
                    const lct_kernels *kernels) {
    uint32_t *sums = state->framer.room.sums;
    int count = settings->count;
    uint32_t voice = total(sums, settings->voice_start, settings->voice_stop);
    sums[count] = total(sums, 0, settings->voice_start) + voice + total(sums, settings->voice_stop, count);
    sums[count + 1] = voice;
    kernels->logarithm(levels->bands, sums, count + 2, 1 + settings->magnitude, (state->shift - 16) * 2 * LCT_OCTAVE);
    levels->loudness[0] = levels->bands[count];
    levels->loudness[1] = levels->bands[count + 1];
    levels->bands[count + 1] = 0;
}

static void track_noise(const lct_levels *levels, lct_bands *state, const lct_band_settings *settings) {
    int count = settings->count;
    const int16_t *bands = levels->bands;
    int16_t *LCT_RESTRICT masker = state->masker, *LCT_RESTRICT recent = state->recent;
    for (int band = 0; band < count; band++) recent[band] = (int16_t)(recent[band] + (bands[band] >> 2));
    if (++state->frames == LCT_NOISE_BLOCK) {
        int16_t *LCT_RESTRICT floor = state->floor, *LCT_RESTRICT earlier = state->earlier;
        int32_t rise = settings->noise_rise, drop = settings->echo_drop;
        for (int band = 0; band < count; band++) {
            floor[band] = (int16_t)lct_min(recent[band], floor[band] + rise);
            masker[band] = (int16_t)lct_max(floor[band], earlier[band] - drop);
            earlier[band] = recent[band];
            recent[band] = 0;
        }
        state->frames = 0;
    }
}

lct_frame_kind lct_next_sums(lct_bands *state, const lct_band_settings *settings, const lct_kernels *kernels,
                             lct_pcm *pcm) {
    lct_bin bins[LCT_BINS];
    if (!lct_next_frame(&state->framer, kernels, pcm)) return LCT_NO_FRAME;
    if (lct_frame_is_blank(&state->framer)) return LCT_BLANK_FRAME;
    state->shift = lct_spectrum(bins, &state->framer, kernels);
    if (settings->magnitude) kernels->magnitude(bins);
    kernels->sum_bands(state->framer.room.sums, bins, settings->edges, settings->ramp, settings->count,
                       !settings->magnitude);
    return LCT_SOUND_FRAME;
}

void lct_levels_of(lct_bands *state, const lct_band_settings *settings, const lct_kernels *kernels,
                   lct_levels *levels) {
    measure(levels, state, settings, kernels);
    track_noise(levels, state, settings);
    kernels->subtract_noise(levels->bands, state->masker, settings->noise_table, settings->count);
}
