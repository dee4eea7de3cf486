/* An utterance as one unit vector, and where it lies along the model's directions. */
#ifndef LCT_SLOPES_H
#define LCT_SLOPES_H

#include "features/statistics.h"

#define LCT_SLOPES_TAG LCT_TAG('S', 'L', 'O', 'P')

/* The directions are the centre and then the nuisance ones. A model without slopes has none. */
typedef struct {
    const int32_t *units;
    const int16_t *along_centre;
    const uint8_t *scales;
    const int8_t *nibbles;
    int relevance, overshoot, nuisance, directions;
} lct_slope_settings;

/* The vector is each codeword's sums, times its gain, times the inverse norm. */
typedef struct {
    lct_rows rows;
    int32_t inverse_norm_q15;
} lct_supervector;

/* Reads the section if it is there, and then sets the width of the statistics' sums. */
bool lct_slopes_read(lct_slope_settings *settings, lct_reader *model, lct_table_settings *tables, int features);

/* log2 of a row's squared length, no less than that of one faint frame. */
int32_t lct_log_energy(const int16_t *row, int width);

/* Needs at least one frame. Valid until the statistics change. */
lct_supervector lct_supervector_of(const lct_statistics *statistics, const lct_slope_settings *settings,
                                   const lct_table_settings *tables, int32_t *gains);

/* The vector times some integers whose unit is given, from a kernel's sum over its rows. */
int32_t lct_product_q15(const lct_supervector *vector, int64_t sum, int32_t unit_q30);

typedef struct {
    int32_t along_centre_q15; /* The vector less the centre, times the centre. */
    int32_t log_remainder;    /* log2 of the length of what the centre and the nuisance directions leave. */
} lct_parts;

/* Writes the vector less the centre, times each nuisance direction. */
lct_parts lct_decompose(const lct_supervector *vector, const lct_slope_settings *settings, const lct_kernels *kernels,
                        int16_t *nuisance_q15);

#endif
