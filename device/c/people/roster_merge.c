/* One program's changes, into a file that another has changed too. People are followed by their ids. */
#include <string.h>

#include "people/roster.h"

typedef struct {
    locutor_roster *theirs;
    const locutor_roster *origin, *ours;
} merge;

static const char *name_at(const locutor_roster *roster, int32_t place) {
    return locutor_speaker_name(roster->list[place]);
}

static int32_t place_in_origin(const merge *of, int32_t id, int32_t hint) {
    return of->origin ? lct_find_id(of->origin, id, hint) : -1;
}

/* The place in their file of someone else who has this name, and whom we have not renamed. Or -1. */
static int32_t namesake(const merge *of, const char *name, int32_t id) {
    int32_t place = locutor_roster_find(of->theirs, name), other = place < 0 ? id : lct_id_at(of->theirs, place);
    if (other == id) return -1;
    int32_t was = place_in_origin(of, other, 0), mine = lct_find_id(of->ours, other, 0);
    return was >= 0 && mine >= 0 && strcmp(name_at(of->origin, was), name_at(of->ours, mine)) ? -1 : place;
}

/* Enrols our versions from `first` on again, but for audio that they have enrolled too. */
static locutor_error add_again(locutor_roster *theirs, int32_t place, const lct_history *mine, int first) {
    for (const lct_version *each = mine->versions + first; each <= lct_present(mine); each++) {
        lct_version addition = *each, before = each > mine->versions ? each[-1] : (lct_version){0};
        if (each->change == LCT_PUT_AGAIN && before.record) continue;
        if (each->change == LCT_FIRST) addition.change = LCT_CHECKED, addition.added = each->record;
        if (!addition.added) return LOCUTOR_CONFLICT;
        addition.takes = each->takes > before.takes ? each->takes - before.takes : 0;

        lct_history history = lct_history_at(theirs, place);
        int32_t known = lct_present(&history)->fingerprint_count, count = 0, unheard = 0;
        uint32_t *all = theirs->session.fingerprints;
        for (; count < known; count++) all[count] = history.fingerprints[count];
        for (int32_t i = before.fingerprint_count; i < each->fingerprint_count; i++) {
            if (lct_holds(all, known, mine->fingerprints[i])) continue;
            unheard++;
            if (count < LCT_MAX_FINGERPRINTS) all[count++] = mine->fingerprints[i];
        }
        if (2 * unheard < each->fingerprint_count - before.fingerprint_count) continue;
        addition.fingerprint_count = count;
        locutor_error error = lct_add_record(theirs, place, addition, all);
        if (error != LOCUTOR_OK) return error == LOCUTOR_OTHER_VOICE ? LOCUTOR_CONFLICT : error;
    }
    return LOCUTOR_OK;
}

/* Someone whom our changes brought in. Where theirs brought the name in too, it may be one person. */
static locutor_error merge_newcomer(const merge *of, const char *name, const lct_history *mine) {
    int32_t id = lct_present(mine)->id, place = lct_find_id(of->theirs, id, 0), other = namesake(of, name, id);
    if (place < 0 && other < 0) return lct_set_person(of->theirs, of->theirs->count, name, mine);
    if (place < 0) {
        bool is_new = of->origin && place_in_origin(of, lct_id_at(of->theirs, other), 0) < 0;
        return is_new ? add_again(of->theirs, other, mine, 0) : LOCUTOR_CONFLICT;
    }
    if (!lct_same_name(name, name_at(of->theirs, place))) return LOCUTOR_CONFLICT;
    if (lct_same_record(of->theirs->list[place], lct_present(mine)->record)) return LOCUTOR_OK;
    return of->origin && mine->versions[0].change == LCT_FIRST ? add_again(of->theirs, place, mine, 1)
                                                               : LOCUTOR_CONFLICT;
}

/* Someone who had the record `was`, and whom we have changed. */
static locutor_error merge_person(const merge *of, const char *name, const lct_history *mine,
                                  const locutor_speaker *was) {
    const lct_version *present = lct_present(mine);
    int32_t place = lct_find_id(of->theirs, present->id, 0);
    bool we_renamed = strcmp(name, locutor_speaker_name(was)), we_enrolled = !lct_same_record(present->record, was);
    if (place < 0) return we_renamed || we_enrolled ? LOCUTOR_CONFLICT : LOCUTOR_OK;
    const locutor_speaker *found = of->theirs->list[place];
    bool they_renamed = strcmp(locutor_speaker_name(found), locutor_speaker_name(was));
    if (we_renamed && they_renamed && strcmp(name, locutor_speaker_name(found))) return LOCUTOR_CONFLICT;
    if (we_renamed && namesake(of, name, present->id) >= 0) return LOCUTOR_CONFLICT;

    bool they_enrolled = !lct_same_record(found, was);
    if (we_enrolled && they_enrolled && !lct_same_record(found, present->record)) {
        int first = mine->count;
        while (first && !lct_same_record(mine->versions[first - 1].record, was)) first--;
        locutor_error error = first ? add_again(of->theirs, place, mine, first) : LOCUTOR_CONFLICT;
        if (error != LOCUTOR_OK) return error;
    }
    lct_history history = they_enrolled ? lct_history_at(of->theirs, place) : *mine;
    if (we_renamed || they_renamed) lct_keep_person(&history);
    return lct_set_person(of->theirs, place, we_renamed ? name : name_at(of->theirs, place), &history);
}

static bool is_unchanged(const merge *of, int32_t was, int32_t place) {
    size_t size = lct_person_size(of->ours, place);
    return size == lct_person_size(of->origin, was) && !memcmp(of->ours->list[place], of->origin->list[was], size);
}

locutor_error locutor_roster_merge(locutor_roster *theirs, const locutor_roster *origin, const locutor_roster *ours,
                                   const char **name) {
    merge of = {theirs, origin, ours};
    *name = "";
    if (theirs->voice->model.identity != ours->voice->model.identity) return LOCUTOR_OTHER_MODEL;
    if (origin && origin->voice->model.identity != ours->voice->model.identity) return LOCUTOR_OTHER_MODEL;
    locutor_roster_reset(theirs);
    for (int32_t was = 0, kept = 0; origin && was < origin->count; was++) {
        int32_t id = lct_id_at(origin, was), place = -1;
        if (lct_find_id(ours, id, kept) >= 0)
            kept++;
        else
            place = lct_find_id(theirs, id, 0);
        if (place < 0) continue;
        *name = name_at(origin, was);
        if (!lct_same_record(theirs->list[place], origin->list[was])) return LOCUTOR_CONFLICT;
        lct_remove_person(theirs, place);
    }
    for (int32_t place = 0, was = -1; place < ours->count; place++) {
        was = place_in_origin(&of, lct_id_at(ours, place), was + 1);
        if (was >= 0 && is_unchanged(&of, was, place)) continue;
        lct_history mine = lct_history_at(ours, place);
        *name = name_at(ours, place);
        locutor_error error =
            was < 0 ? merge_newcomer(&of, *name, &mine) : merge_person(&of, *name, &mine, origin->list[was]);
        if (error != LOCUTOR_OK) return error;
    }
    int32_t rate = locutor_roster_guest_rate(ours);
    return origin && rate == locutor_roster_guest_rate(origin) ? LOCUTOR_OK
                                                               : locutor_roster_set_guest_rate(theirs, rate);
}
