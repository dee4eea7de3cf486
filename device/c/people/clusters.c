#include "people/clusters.h"

#include <string.h>

#include "base/fixed.h"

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

/* Over the pairs of different segments, of which there must be one. */
static int32_t mean_cosine(const lct_cluster *one, const lct_cluster *other, const lct_cosines *cosines) {
    int32_t total = 0;
    for (int i = 0; i < one->count; i++) {
        for (int j = 0; j < other->count; j++) total += cosines->q14[one->members[i]][other->members[j]];
    }
    return total / (one->count * (other->count - (one == other)));
}

bool lct_has_member(const lct_cluster *cluster, int member) {
    return memchr(cluster->members, member, (size_t)cluster->count) != NULL;
}

bool lct_recurs(const lct_cluster *cluster) {
    int runs = 0;
    for (int i = 0; i < cluster->count; i++) runs += !lct_has_member(cluster, cluster->members[i] + 1);
    return runs > 1;
}

lct_cluster lct_last_first(const lct_cluster *whole, int count) {
    lct_cluster last = {{0}, count};
    for (int i = 0; i < count; i++) last.members[i] = whole->members[whole->count - 1 - i];
    return last;
}

bool lct_split_edge(lct_cluster sides[2], const lct_cluster *whole, const lct_cosines *cosines) {
    int longest = lct_min(whole->count * LCT_MOST_OTHER_PERCENT / 100, LCT_LONGEST_EDGE), cut = 0;
    if (longest < 2) return false;
    /* The edge runs for as long as its members are, in all, under half as like the body as that is like itself. */
    lct_cluster body = lct_last_first(whole, whole->count - longest);
    int32_t usual = mean_cosine(&body, &body, cosines), shortfall = 0, most = 0;
    for (int i = 0; i < longest; i++) {
        shortfall += usual - 2 * mean_cosine(&(lct_cluster){{whole->members[i]}, 1}, &body, cosines);
        if (shortfall > most) most = shortfall, cut = i + 1;
    }
    sides[1] = lct_last_first(whole, whole->count - cut);
    sides[0] = *whole, sides[0].count = cut;
    return cut >= 2;
}

lct_cluster lct_core(const lct_cluster *side) {
    lct_cluster core = *side;
    core.count -= side->count / 3;
    return core;
}

bool lct_are_distinct(const lct_cluster sides[2], const lct_cosines *cosines) {
    int less = sides[1].count <= sides[0].count;
    lct_cluster small = lct_core(sides + less), large = lct_core(sides + !less);
    /* The looser side is the measure: a tight one may hold only one sound of the other's voice. */
    int32_t within = mean_cosine(&large, &large, cosines);
    if (sides[less].count >= LCT_LEAST_VOICE_SEGMENTS) within = lct_min(within, mean_cosine(&small, &small, cosines));
    return 100 * mean_cosine(&small, &large, cosines) < LCT_DISTINCT_PERCENT * within;
}

/* Any two segments of a voice are more alike in a smaller codebook, where they have more codewords in common. */
bool lct_repeat_words(const lct_cosines *cosines, int count, int codewords, bool long_takes) {
    int repeated = 0;
    for (int i = 0; i < count; i++) {
        const int16_t *row = cosines->q14[i];
        int32_t best = 0, neighbour = lct_max(row[lct_max(i - 1, 0)], row[lct_min(i + 1, count - 1)]);
        for (int j = 0; j < count; j++) best = lct_max(best, row[j]);
        int64_t square = best * best >> 14;
        bool alike = 100 * square * square * codewords >> 28 >= LCT_SAME_WORDS_PERCENT;
        repeated += alike && (!long_takes || 100 * neighbour < LCT_NEIGHBOUR_PERCENT * best);
    }
    return 2 * repeated > count;
}
