#include "bulk_search.h"

#ifdef LCT_X86
#include <immintrin.h>
#include <stdbool.h>

#define AVX512 __attribute__((target("avx512bw,avx512vnni")))

/* Each block of codewords is loaded once for FRAMES frames, and one instruction takes four columns. */
enum { FRAMES = 8 };

typedef struct {
    _Alignas(64) int8_t halves[LCT_MAX_CODEWORDS * LCT_MAX_FEATURES]; /* (blocks, quads, 16, 4) */
    uint32_t key_base[LCT_MAX_CODEWORDS];
    int rows;
} packed;

/* The instruction wants unsigned frames, so 128 is added to them and its effect taken off the bias. */
static bool pack(packed *book, const lct_matrix *planes, const int32_t *bias, int columns, int quads) {
    book->rows = planes->rows;
    for (int row = 0; row < planes->rows; row++) {
        int block = row & -LCT_LANES, lane = row % LCT_LANES, sum = 0;
        const int16_t *entry = planes->blocks + 2 * (block * planes->pairs + lane);
        int8_t *half = book->halves + 4 * (block * quads + lane);
        for (int i = 0; i < 4 * quads; i++) {
            int value = i < columns ? entry[i / 2 * 2 * LCT_LANES + i % 2] : 0;
            if (value != 2 * (half[i / 4 * 4 * LCT_LANES + i % 4] = (int8_t)(value / 2))) return false;
            sum += value;
        }
        book->key_base[row] = ((uint32_t)bias[row] - (uint32_t)(128 * sum)) << LCT_INDEX_BITS | (uint32_t)row;
    }
    return true;
}

AVX512 __attribute__((always_inline)) static inline void search(uint32_t *keys, const packed *book,
                                                                const int8_t *frames, int columns, int quads) {
    _Alignas(64) int32_t x[FRAMES][LCT_MAX_FEATURES / 4];
    __m512i best[FRAMES];
    for (int f = 0; f < FRAMES; f++) {
        __m512i frame = _mm512_maskz_loadu_epi8(~0ull >> (64 - columns), frames + f * columns);
        _mm512_store_si512(x[f], _mm512_xor_si512(frame, _mm512_set1_epi8(-128)));
        best[f] = _mm512_set1_epi32(-1);
    }
    const int8_t *halves = book->halves;
    for (int row = 0; row < book->rows; row += LCT_LANES) {
        __m512i sums[FRAMES] = {0}, base = _mm512_load_si512(book->key_base + row);
        for (int quad = 0; quad < quads; quad++, halves += 4 * LCT_LANES) {
            for (int f = 0; f < FRAMES; f++) {
                sums[f] = _mm512_dpbusd_epi32(sums[f], _mm512_set1_epi32(x[f][quad]), _mm512_load_si512(halves));
            }
        }
        for (int f = 0; f < FRAMES; f++) {
            best[f] = _mm512_min_epu32(best[f], _mm512_add_epi32(base, _mm512_slli_epi32(sums[f], LCT_INDEX_BITS + 1)));
        }
    }
    for (int f = 0; f < FRAMES; f++) keys[f] = _mm512_reduce_min_epu32(best[f]);
}

AVX512 size_t bulk_search_avx512(uint32_t *keys, const lct_matrix *planes, const int32_t *bias, const int8_t *features,
                                 size_t frames, int columns) {
    const int quads = (columns + 3) / 4;
    packed book;
    if (frames < BULK_LEAST_FRAMES || !pack(&book, planes, bias, columns, quads)) return 0;
    frames -= frames % FRAMES;
    for (size_t first = 0; first < frames; first += FRAMES, features += FRAMES * columns) {
        if (quads == 4) { /* The paper's size: a constant unrolls the inner loop. */
            search(keys + first, &book, features, columns, 4);
        } else {
            search(keys + first, &book, features, columns, quads);
        }
    }
    return frames;
}
#endif
