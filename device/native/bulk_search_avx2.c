/* Squared distances are taken modulo 2^16, which puts twice as many in a vector. Wrapping can only make a codeword
 * seem nearer, so a winner whose true distance is what it seemed is the nearest. Any other frame is searched again. */
#include "bulk_search.h"

#ifdef LCT_X86
#include <stdbool.h>

#include "kernels/avx2.h"

/* A tile of FRAMES frames and ROWS codewords fills the registers. A lane has rows 2n and 2n + 1, in two vectors. */
enum { FRAMES = 4, ROWS = 2 * LCT_LANES };
enum { LEAST_CODEWORDS = 128 }; /* Fewer would not repay preparing each frame. */

typedef struct {
    /* Half of the planes, plus 128, as the instruction wants one side unsigned: (tiles, pairs, 2, 16, 2). */
    _Alignas(32) uint8_t raised[LCT_MAX_CODEWORDS * LCT_MAX_FEATURES];
    uint16_t norms[LCT_MAX_CODEWORDS];                   /* Squared, as (tiles, 2, 16). */
    int8_t halves[LCT_MAX_CODEWORDS * LCT_MAX_FEATURES]; /* Row by row, each a multiple of 16 long. */
    int rows;
} packed;

typedef struct {
    _Alignas(32) int32_t pairs[LCT_MAX_FEATURES / 2]; /* Each two bytes, twice. */
    int16_t wide[LCT_MAX_FEATURES];
    int32_t norm, start; /* Squared; and half of what the frame adds to every distance, rounded up. */
    bool saturates;      /* Two products might not fit 16 bits. */
} frame;

/* A last half tile is filled with the rows before it, which lose every tie. */
static bool pack(packed *book, const lct_matrix *planes, const int32_t *bias, int columns) {
    const int pairs = planes->pairs, length = (columns + 15) & -16;
    book->rows = (planes->rows + ROWS - 1) & -ROWS;
    for (int row = 0; row < book->rows; row++) {
        int from = row < planes->rows ? row : row - LCT_LANES, place = row % 2 * LCT_LANES + row % ROWS / 2;
        const int16_t *entry = lct_matrix_row(planes, from);
        uint8_t *raised = book->raised + 2 * ((row & -ROWS) * pairs + place);
        uint32_t norm = 0;
        for (int i = 0; i < length; i++) {
            int value = i < columns ? entry[i / 2 * 2 * LCT_LANES + i % 2] : 0;
            int half = book->halves[row * length + i] = (int8_t)(value / 2);
            if (value != 2 * half) return false;
            if (i < 2 * pairs) raised[i / 2 * 2 * ROWS + i % 2] = (uint8_t)(half + 128);
            norm += (uint32_t)(half * half);
        }
        book->norms[(row & -ROWS) + place] = (uint16_t)norm;
        if ((uint32_t)bias[from] != LCT_COST_OFFSET + norm) return false; /* Not a plain distance. */
    }
    return true;
}

KERNEL __m128i fold(vec v) { return _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1)); }

/* The sum of each vector's lanes, in the first two. */
KERNEL __m128i add_lanes_of_two(vec a, vec b) {
    __m128i both = fold(_mm256_hadd_epi32(a, b));
    return _mm_hadd_epi32(both, both);
}

/* Reads up to 15 bytes past the frame. */
KERNEL void prepare(frame *x, const int8_t *from, int columns) {
    const __m128i places = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    vec norm = _mm256_setzero_si256(), sum = norm;
    __m128i largest = _mm_setzero_si128();
    for (int i = 0; i < columns; i += 16) {
        __m128i bytes = _mm_and_si128(load_half(from + i), _mm_cmplt_epi8(places, _mm_set1_epi8((char)(columns - i))));
        vec wide = _mm256_cvtepi8_epi16(bytes), pairs = _mm256_cvtepu16_epi32(bytes);
        store(x->wide + i, wide);
        store(x->pairs + i / 2, _mm256_or_si256(pairs, swap(pairs)));
        norm = _mm256_add_epi32(norm, _mm256_madd_epi16(wide, wide));
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(wide, _mm256_set1_epi16(1)));
        largest = _mm_max_epi16(largest, _mm_maddubs_epi16(_mm_abs_epi8(bytes), _mm_set1_epi8(1)));
    }
    __m128i totals = add_lanes_of_two(norm, sum);
    x->norm = _mm_cvtsi128_si32(totals);
    x->start = (int32_t)(0x10001u * (uint16_t)((x->norm + 1) / 2 - 128 * _mm_extract_epi32(totals, 1)));
    x->saturates = _mm_movemask_epi8(_mm_cmpgt_epi16(largest, _mm_set1_epi16(INT16_MAX / UINT8_MAX)));
}

KERNEL uint16_t least(vec v) {
    __m128i half = _mm_min_epu16(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
    return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(half));
}

/* From each lane's least distance and the first of its two rows that had it. False if that distance had wrapped. */
KERNEL bool settle(uint32_t *key, const packed *book, const frame *x, vec distances, vec rows, int columns) {
    uint16_t seemed = least(distances);
    vec others = _mm256_xor_si256(_mm256_cmpeq_epi16(distances, _mm256_set1_epi16((short)seemed)), all(-1));
    const int row = least(_mm256_or_si256(rows, others)), length = (columns + 15) & -16;
    vec squares[2] = {{0}, {0}};
    for (int i = 0; i < length; i += 16) {
        for (int n = 0; n < 2; n++) {
            vec half = _mm256_cvtepi8_epi16(load_half(book->halves + (row + n) * length + i));
            vec gap = _mm256_add_epi16(half, load(x->wide + i));
            squares[n] = _mm256_add_epi32(squares[n], _mm256_madd_epi16(gap, gap));
        }
    }
    __m128i both = add_lanes_of_two(squares[0], squares[1]);
    int32_t first = _mm_cvtsi128_si32(both), second = _mm_extract_epi32(both, 1);
    int32_t distance = second < first ? second : first;
    *key = (uint32_t)(LCT_COST_OFFSET + distance - x->norm) << LCT_INDEX_BITS | (uint32_t)(row + (second < first));
    return distance + (x->norm & 1) == seemed;
}

KERNEL void search_tiles(vec *distances, vec *rows, const packed *book, const frame *x, int pairs) {
    vec row = _mm256_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    for (int f = 0; f < FRAMES; f++) distances[f] = all(-1), rows[f] = row;
    const uint8_t *raised = book->raised;
    for (const uint16_t *norms = book->norms; norms != book->norms + book->rows; norms += ROWS) {
        vec even[FRAMES], odd[FRAMES];
        for (int f = 0; f < FRAMES; f++) even[f] = odd[f] = all(x[f].start);
        for (int pair = 0; pair < pairs; pair++, raised += 2 * ROWS) {
            vec evens = load(raised), odds = load(raised + ROWS);
            for (int f = 0; f < FRAMES; f++) {
                vec both = all(x[f].pairs[pair]);
                even[f] = _mm256_add_epi16(even[f], _mm256_maddubs_epi16(evens, both));
                odd[f] = _mm256_add_epi16(odd[f], _mm256_maddubs_epi16(odds, both));
                IN_ORDER(even[f], odd[f]);
            }
        }
        for (int f = 0; f < FRAMES; f++) {
            vec a = _mm256_add_epi16(_mm256_add_epi16(even[f], even[f]), load(norms));
            vec b = _mm256_add_epi16(_mm256_add_epi16(odd[f], odd[f]), load(norms + LCT_LANES));
            vec lowest = _mm256_min_epu16(_mm256_min_epu16(a, b), distances[f]);
            rows[f] = _mm256_max_epu16(rows[f], _mm256_andnot_si256(_mm256_cmpeq_epi16(lowest, distances[f]), row));
            distances[f] = lowest;
        }
        row = _mm256_add_epi16(row, _mm256_set1_epi16(ROWS));
    }
}

SHARED size_t bulk_search_avx2(uint32_t *keys, const lct_matrix *planes, const int32_t *bias, const int8_t *features,
                               size_t frames, int columns) {
    packed book;
    if (frames < BULK_LEAST_FRAMES || planes->rows < LEAST_CODEWORDS || !pack(&book, planes, bias, columns)) return 0;
    frames = (frames - 15) / FRAMES * FRAMES; /* Leaves what `prepare` reads ahead. */
    for (size_t first = 0; first < frames; first += FRAMES, features += FRAMES * columns, keys += FRAMES) {
        frame x[FRAMES];
        vec distances[FRAMES], rows[FRAMES];
        for (int f = 0; f < FRAMES; f++) prepare(x + f, features + f * columns, columns);
        if (planes->pairs == 7) { /* The paper's size: a constant unrolls the inner loop. */
            search_tiles(distances, rows, &book, x, 7);
        } else {
            search_tiles(distances, rows, &book, x, planes->pairs);
        }
        for (int f = 0; f < FRAMES; f++) {
            if (x[f].saturates || !settle(keys + f, &book, x + f, distances[f], rows[f], columns))
                search_frame(keys + f, 1, &lct_avx2_kernels, planes, bias, features + f * columns, columns);
        }
    }
    return frames;
}
#endif
