#include "clusters.h"

#include "fixed.h"

static int32_t dot(const int8_t *one, const int8_t *other, int length) {
    int32_t sum = 0;
    for (int i = 0; i < length; i++) sum += one[i] * other[i];
    return sum;
}

void lct_measure_cosines(lct_cosines *cosines, const int8_t *const *vectors, int count, int length) {
    int32_t inverse_lengths_q30[LCT_MAX_SEGMENTS];
    for (int i = 0; i < count; i++) {
        int32_t log_length = lct_log2((uint32_t)dot(vectors[i], vectors[i], length) + 1) >> 1;
        inverse_lengths_q30[i] = lct_exp2(30 * LCT_OCTAVE - log_length);
        for (int j = 0; j < i; j++) {
            int64_t along_q14 = (int64_t)dot(vectors[i], vectors[j], length) * inverse_lengths_q30[i] >> 16;
            cosines->q14[i][j] = cosines->q14[j][i] = (int16_t)(along_q14 * inverse_lengths_q30[j] >> 30);
        }
        cosines->q14[i][i] = 0;
    }
}

/* Takes the mean out, and scales what is left to 15 bits. */
static void centre(int32_t *narrow, const int64_t *values, int count) {
    int64_t total = 0, largest = 1;
    for (int i = 0; i < count; i++) total += values[i];
    for (int i = 0; i < count; i++) {
        int64_t centred = values[i] * count - total;
        largest |= centred < 0 ? -centred : centred;
    }
    int excess = lct_max(lct_top_bit64((uint64_t)largest) - 14, 0);
    for (int i = 0; i < count; i++) narrow[i] = (int32_t)((values[i] * count - total) >> excess);
}

/* The members' first principal component, by power iteration. A member's mean cosine stands in for that with
 * itself, which says nothing. */
static void principal_component(int32_t *component, const lct_cluster *whole, const lct_cosines *cosines) {
    int count = whole->count;
    int64_t next[LCT_MAX_SEGMENTS] = {1 << 15};
    for (int pass = 0; centre(component, next, count), pass < LCT_POWER_ITERATIONS; pass++) {
        for (int i = 0; i < count; i++) {
            const int16_t *row = cosines->q14[whole->members[i]];
            int64_t sum = 0;
            int32_t row_total = 0;
            for (int j = 0; j < count; j++) {
                sum += row[whole->members[j]] * component[j];
                row_total += row[whole->members[j]];
            }
            next[i] = sum * (count - 1) + (int64_t)row_total * component[i];
        }
    }
}

void lct_split(lct_cluster sides[2], const lct_cluster *whole, const lct_cosines *cosines) {
    int32_t component[LCT_MAX_SEGMENTS];
    int order[LCT_MAX_SEGMENTS], count = whole->count, cut = 2;
    principal_component(component, whole, cosines);
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at && component[order[at - 1]] > component[i]; at--) order[at] = order[at - 1];
        order[at] = i;
    }
    /* Otsu's cut: the one with the most variance between the sides. */
    int64_t below = component[order[0]], most = -1;
    for (int size = 2; size <= count - 2; size++) {
        below += component[order[size - 1]];
        int64_t between = below * below / (size * (count - size));
        if (between > most) most = between, cut = size;
    }
    sides[0].count = cut, sides[1].count = count - cut;
    for (int i = 0; i < cut; i++) sides[0].members[i] = whole->members[order[i]];
    for (int i = 0; i < count - cut; i++) sides[1].members[i] = whole->members[order[count - 1 - i]];
}

lct_cluster lct_core(const lct_cluster *side) {
    lct_cluster core = *side;
    core.count -= side->count / 3;
    return core;
}

static int64_t total_cosine(const lct_cluster *one, const lct_cluster *other, const lct_cosines *cosines) {
    int64_t total = 0;
    for (int i = 0; i < one->count; i++) {
        for (int j = 0; j < other->count; j++) total += cosines->q14[one->members[i]][other->members[j]];
    }
    return total;
}

bool lct_are_distinct(const lct_cluster sides[2], const lct_cosines *cosines) {
    lct_cluster a = lct_core(sides), b = lct_core(sides + 1);
    int64_t a_pairs = a.count * (a.count - 1), b_pairs = b.count * (b.count - 1);
    /* Both are mean cosines, multiplied out so that nothing is divided. */
    int64_t across = 2 * total_cosine(&a, &b, cosines) * (a.count - 1) * (b.count - 1);
    int64_t within = total_cosine(&a, &a, cosines) * b_pairs + total_cosine(&b, &b, cosines) * a_pairs;
    return 100 * across < LCT_DISTINCT_PERCENT * within;
}
