/* Counts a frame of CMSIS-DSP's arm_mfcc_q15. instructions.py flashes its tables and the audio. */
#include <stdio.h>
#include <string.h>

#include "board.h"
#include "dsp/transform_functions.h"

enum { POINTS = 512, FILTERS = 24, CEPSTRA = 13, HOP = 160, FRAMES = 100 };

typedef struct {
    uint32_t starts[FILTERS], lengths[FILTERS];
    q15_t weights[POINTS], window[POINTS], dct[CEPSTRA * FILTERS], pcm[FRAMES * HOP + POINTS];
} image;

int run(const void *region, size_t region_size) {
    static q15_t frame[POINTS], cepstra[CEPSTRA];
    static q31_t scratch[2 * POINTS];
    const image *given = region;
    arm_mfcc_instance_q15 mfcc;
    arm_mfcc_init_512_q15(&mfcc, FILTERS, CEPSTRA, given->dct, given->starts, given->lengths, given->weights,
                          given->window);
    unsigned long total = 0;
    for (int i = 0; i < FRAMES; i++) {
        memcpy(frame, given->pcm + i * HOP, sizeof frame);
        board_instructions();
        if (arm_mfcc_q15(&mfcc, frame, cepstra, scratch) != ARM_MATH_SUCCESS) return 1;
        total += board_instructions();
    }
    printf("%lu\n", total / FRAMES);
    return region_size < sizeof *given;
}
