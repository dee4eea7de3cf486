/* The LVQ update. Each frame's winner depends on the frames before it, so NumPy cannot batch it. */

/* Rows of `codebook_q16` and `frames` have 2 * pairs features, at most LCT_MAX_FEATURES.
   `codewords` is a multiple of LCT_LANES, at most LCT_MAX_CODEWORDS. `alpha_q16` is under 2^15. */
void lvq_pass(int32_t *codebook_q16, int codewords, const int8_t *frames, size_t count, int pairs, int32_t alpha_q16);
