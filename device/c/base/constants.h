/* Generated from locutor.device.constants by `python -m locutor.export.c_constants`. */
#ifndef LCT_CONSTANTS_H
#define LCT_CONSTANTS_H

#include <stdint.h>

#define LCT_MAGIC 0x54434c89u
#define LCT_FORMAT_VERSION 2
#define LCT_LARGE_FORMAT_VERSION 3
#define LCT_SAMPLE_RATE 16000
#define LCT_FRAME 400
#define LCT_HOP 160
#define LCT_FRAMES_PER_SECOND 100
#define LCT_BLOCK 80
#define LCT_BINS 256
#define LCT_LOWEST_RATE 8000
#define LCT_HIGHEST_RATE 96000
#define LCT_FLOAT_HEADROOM 2
#define LCT_WRONG_FLOAT_WEIGHT 8
#define LCT_GLITCHES_PER_SECOND 3
#define LCT_SINC_ZEROS 32
#define LCT_SINC_STEPS 64
#define LCT_FILTER_BANK 4096
#define LCT_OCTAVE 256
#define LCT_ENERGY_BITS 29
#define LCT_NOISE_BLOCK 4
#define LCT_NOISE_STEPS 64
#define LCT_NOISE_STEP_BITS 5
#define LCT_NOISE_ORIGIN 16
#define LCT_CONTEXT 4
#define LCT_MATRIX_BITS 15
#define LCT_WHOLE_SHARE 256
#define LCT_GAIN_BITS 14
#define LCT_FEATURE_LIMIT 127
#define LCT_LANES 16
#define LCT_MAX_BANDS 80
#define LCT_MAX_STATICS 64
#define LCT_MAX_CANDIDATES 160
#define LCT_MAX_FEATURES 64
#define LCT_MAX_CODEWORDS 1024
#define LCT_INDEX_BITS 10
#define LCT_COST_OFFSET 1048576
#define LCT_NEIGHBOURS 3
#define LCT_SHARES 8
#define LCT_SUM_LIMIT 30000
#define LCT_COUNT_LIMIT 4194304
#define LCT_TABLE_STEP_BITS 4
#define LCT_CURVE_POINTS 32
#define LCT_MAX_NUISANCE 32
#define LCT_MAX_DIRECTIONS 64
#define LCT_MAX_UNIT 1048576
#define LCT_MAX_SLOPE_UNIT 8388608
#define LCT_MAX_PROBES 32
#define LCT_MAX_HIDDEN 32
#define LCT_SHORTEST 16
#define LCT_MOST_BACKGROUND 4096
#define LCT_MOST_LOG_SPREAD 1536
#define LCT_MAX_NAME_BYTES 255
#define LCT_MAX_SPEAKERS 65535
#define LCT_SUSTAIN 4
#define LCT_ENVELOPE_FALL 19
#define LCT_BACKGROUND_RISE 5
#define LCT_BACKGROUND_MARGIN 850
#define LCT_LEAST_RANGE 1190
#define LCT_WIDEST_RANGE 2560
#define LCT_SETTLING 30
#define LCT_PEAK_RISE 25
#define LCT_ONSET 850
#define LCT_PHRASE_PAUSE 25
#define LCT_LONGEST_PHRASE 400
#define LCT_SHORTEST_PHRASE 25
#define LCT_PAUSE 55
#define LCT_ATTACK 12
#define LCT_LONGEST_TURN 1500
#define LCT_LONGEST_BREATH 80
#define LCT_CHANGE_GUESTS 100000
#define LCT_CHANGE_ODDS 128
#define LCT_CHANGE_PENALTY 256
#define LCT_EARLY_STEP 25
#define LCT_EARLY_STRICTNESS 4
#define LCT_FOLLOW_UP 2000
#define LCT_SHORT_FOLLOW_UP 150
#define LCT_RECENT_NAMES 4
#define LCT_UNKNOWN_TURNS 3
#define LCT_UNKNOWN_STRICTNESS 4
#define LCT_SCRAP 100
#define LCT_SEGMENT_TICK 1920
#define LCT_SEGMENT_FRAMES 100
#define LCT_LOUD_SAMPLE 256
#define LCT_MAX_SEGMENTS 48
#define LCT_POWER_ITERATIONS 24
#define LCT_DISTINCT_PERCENT 15
#define LCT_LEAST_VOICE_SEGMENTS 5
#define LCT_LONGEST_EDGE 6
#define LCT_SAME_WORDS_PERCENT 60
#define LCT_NEIGHBOUR_PERCENT 60
#define LCT_WANTED_TAKES 5
#define LCT_LEAST_FREE_SPEECH 300
#define LCT_MOST_TAKES 15
#define LCT_CLIPPED_ONE_IN 200
#define LCT_MOST_OTHER_PERCENT 30
#define LCT_SAME_VOICE_GUESTS 100000
#define LCT_TWO_DAYS_GUESTS 500000
#define LCT_MOST_LENIENT_GUESTS 900000
#define LCT_SPEECH_PER_NON_SPEECH 4
#define LCT_FINGERPRINT_BITS 12
#define LCT_SEGMENT_FINGERPRINTS 16
#define LCT_MAX_FINGERPRINTS 4096
#define LCT_UNDO_STEPS 8
#define LCT_SLIGHT_SHARE 10
#define LCT_SAME_PERSON_GUESTS 200
#define LCT_MAX_RECORD_WORDS 65536
#define LCT_ACTIVATION_LIMIT 127
#define LCT_INPUT_SHIFT 5
#define LCT_ENCODER_BATCH 32
#define LCT_POOLED_BITS 6
#define LCT_POOLED_LIMIT 65536
#define LCT_EMBEDDING_BITS 14
#define LCT_MAX_LAYERS 16
#define LCT_MAX_TAPS 8
#define LCT_MAX_PATCH 1024
#define LCT_MAX_CHANNELS 512
#define LCT_MAX_DIMENSIONS 512
#define LCT_MAX_LARGE_DIMENSIONS 1024
#define LCT_MAX_LARGE_WEIGHT 65535
#define LCT_MAX_WORDS 256
#define LCT_MAX_STREAMS 16
#define LCT_MAX_STATES 32
#define LCT_WORD_TAPS 3
#define LCT_MAX_WORD_WIDTH 80
#define LCT_MAX_WORD_PATCH 256
#define LCT_MAX_WORD_DEPTH 6
#define LCT_LONGEST_COMMAND 6000
#define LCT_UNREACHED 536870912
#define LCT_LISTENER_STATE_SIZE 208
#define LCT_ENCODER_STATE_SIZE 2048
#define LCT_WORDS_STATE_SIZE 512

/* Aligned so that kernels can load two values at once. */
typedef union {
    struct {
        int16_t window[400];
        int16_t twiddles_4[24];
        int16_t twiddles_16[96];
        int16_t twiddles_64[384];
        int16_t twiddles_split[256];
    } q15;
    uint32_t alignment;
} lct_table_set;

extern const lct_table_set lct_tables;
extern const int16_t lct_sinc[2049];

/* Each `step`-th character from `first` to `last` counts, in a name, as the one as far past `folded`.
 * A blank or an invisible one counts as `folded` itself: a space, or 0. */
typedef struct {
    uint16_t first, last, step, folded;
} lct_fold;

extern const lct_fold lct_folds[148];

#endif
