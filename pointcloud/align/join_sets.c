/* Two groups are searched as wholes. No two of their scans need share much, and a pose must suit all that
 * either group saw. */
#include "pointcloud/align/fit.h"
#include "pointcloud/align/pair.h"
#include "pointcloud/align/seat.h"
#include "pointcloud/align/set_view.h"

#include <stdlib.h>

enum {
    FIT_SAMPLES = 4096,
    PIECE_SAMPLES = 256,
    FIT_ITERATIONS = 12,
};

static const double MOST_CONFLICT = 0.03;
/* True poses show up to so much, at their edges, so it must not rank them below wrong ones. */
static const double IDLE_CONFLICT = 0.004;
static const double LEAST_LONE_OVERLAP = 0.6;
/* A pose with this share of the best one's score could be the true one. */
static const double RIVAL_SCORE = 0.7;
/* Of a set: so much more wall in line decides between rivals. */
static const double TELLING_WALL_SHARE = 0.008;
/* A set that covers so much of itself is symmetric. */
static const double SYMMETRIC_OVERLAP = 0.96;

typedef struct {
    Contact contact;
    SeamHold hold;
    Vec3d open_shift;
    bool can_turn;
    double score; /* 0 if it is refused. */
} Candidate;

typedef struct {
    AlignView *fixed, *moving;
    Candidate candidates[MOST_PLACINGS];
    int count;
    double least_overlap;
} SetPair;

static bool score_contact(const SetPair *sets, const Contact *contact, double *score, Error *error) {
    Evidence evidence;
    if (!views_weigh(sets->fixed, sets->moving, contact, 1, &evidence, error)) {
        return false;
    }
    const bool is_sound = evidence_grade(&evidence, 0) != GRADE_REFUSED &&
                          evidence_conflict(&evidence) <= MOST_CONFLICT &&
                          evidence.overlap >= sets->least_overlap;
    evidence.conflicting_area = fmax(evidence.conflicting_area - IDLE_CONFLICT * evidence.agreeing_area, 0.0);
    *score = is_sound ? evidence_score(&evidence) : 0.0;
    return true;
}

/* Tables are far more exact than edges, so they win unless they fit clearly worse. */
static bool seat(const SetPair *sets, Candidate *candidate, Error *error) {
    const Contact start = candidate->contact;
    Seat seats[MOST_SEATS];
    const int count =
        find_seats(&sets->fixed->bounds, &sets->moving->bounds, &start, candidate->open_shift, seats);
    candidate->score = 0.0;
    for (int i = 0; i < count; i++) {
        Contact contact = contact_shifted(start, candidate->open_shift, seats[i].shift);
        contact.samples = MIN(contact.samples, FIT_SAMPLES);
        double score;
        if (!score_contact(sets, &contact, &score, error)) {
            return false;
        }
        if (score * (candidate->hold == HELD_BY_TABLES ? RIVAL_SCORE : 1.0) > candidate->score) {
            candidate->contact = contact;
            candidate->hold = seats[i].hold;
            candidate->score = score;
        }
    }
    return true;
}

static bool settle(const SetPair *sets, Candidate *candidate, uint32_t samples, Error *error) {
    candidate->contact.samples = MIN(samples, sets->moving->surface.used_count);
    Fit fit = fit_of(candidate->contact, 0.0);
    if (!fits_run(sets->fixed->memory.device, &fit, 1, FIT_ITERATIONS, STEP_UNTIL_DONE, error)) {
        return false;
    }
    const IcpResult result = fit_result(&fit, sets->fixed, sets->moving);
    *candidate = (Candidate){.contact = fit.contact, .hold = HELD_BY_SURFACE};
    const int shifts = count_shifts(&result, &candidate->open_shift);
    candidate->can_turn = result.slide_count > shifts;
    return shifts == 0 ? score_contact(sets, &fit.contact, &candidate->score, error)
                       : shifts > 1 || seat(sets, candidate, error);
}

static bool list_candidates(SetPair *sets, Error *error) {
    Placings placings;
    if (!search_views(sets->fixed, sets->moving, &placings, error)) {
        return false;
    }
    for (; sets->count < placings.count; sets->count++) {
        const Placing *placing = &placings.at[sets->count];
        Candidate *candidate = &sets->candidates[sets->count];
        candidate->contact =
            contact_of(sets->fixed, sets->moving, placing->fixed_from_moving, placing->evidence.sign, 0);
        if (!settle(sets, candidate, FIT_SAMPLES, error)) {
            return false;
        }
    }
    return true;
}

/* NULL if all are refused. */
static Candidate *best_candidate(SetPair *sets) {
    Candidate *best = sets->candidates;
    for (int i = 0; i < sets->count; i++) {
        best = sets->candidates[i].score > best->score ? &sets->candidates[i] : best;
    }
    return best->score > 0.0 ? best : NULL;
}

static bool is_rival(const Candidate *other, const Candidate *best) {
    return other->score > RIVAL_SCORE * best->score &&
           contact_distance(&other->contact, best->contact.pose) > contact_grain(&best->contact);
}

/* Keeps those of the best and its rivals that have about the most wall in line, as holes through the part do.
 */
static void narrow_down_by_walls(SetPair *sets, Candidate best) {
    double walls[MOST_PLACINGS] = {0};
    double most = 0.0;
    for (int i = 0; i < sets->count; i++) {
        const Candidate *other = &sets->candidates[i];
        if (other->score > RIVAL_SCORE * best.score) {
            walls[i] = aligned_wall_share(&sets->fixed->bounds, &sets->moving->bounds, &other->contact,
                                          best.open_shift);
            most = MAX(most, walls[i]);
        }
    }
    for (int i = 0; i < sets->count; i++) {
        if (walls[i] < most - TELLING_WALL_SHARE) {
            sets->candidates[i].score = 0.0;
        }
    }
}

static Pose true_pose(const SetPair *sets, const Candidate *candidate) {
    return contact_true_pose(&candidate->contact, sets->fixed, sets->moving);
}

/* Two poses give the same solid if the step from one to the other maps either set onto itself. */
static bool give_one_solid(const SetPair *sets, Pose a, Pose b, bool *is_same, Error *error) {
    const Contact contacts[] = {
        contact_of(sets->fixed, sets->fixed, pose_multiply(a, pose_inverse(b)), 1.0f, FIT_SAMPLES),
        contact_of(sets->moving, sets->moving, pose_multiply(pose_inverse(a), b), 1.0f, FIT_SAMPLES),
    };
    Evidence evidence[2];
    if (!contacts_weigh(sets->fixed->memory.device, contacts, 2, 2.0f, evidence, error)) {
        return false;
    }
    *is_same = MAX(evidence[0].overlap, evidence[1].overlap) > SYMMETRIC_OVERLAP;
    return true;
}

static bool choose(SetPair *sets, Seam *seam, Candidate **chosen, Error *error) {
    Candidate *best = best_candidate(sets);
    for (int i = 0; best && i < sets->count; i++) {
        seam->is_ambiguous |= is_rival(&sets->candidates[i], best);
    }
    if (best && seam->is_ambiguous && best->hold != HELD_BY_SURFACE) {
        narrow_down_by_walls(sets, *best);
        best = best_candidate(sets);
    }
    for (const Candidate *rival = sets->candidates; best && rival < sets->candidates + sets->count; rival++) {
        if (is_rival(rival, best)) {
            bool is_same;
            if (!give_one_solid(sets, true_pose(sets, best), true_pose(sets, rival), &is_same, error)) {
                return false;
            }
            best = is_same ? best : NULL;
        }
    }
    if (best && !settle(sets, best, UINT32_MAX, error)) {
        return false;
    }
    *chosen = best && best->score > 0.0 ? best : NULL;
    return true;
}

/* The piece of the view of a group that a member lies on most. */
static bool find_piece(const Assembly *assembly, int group, const Member *member, int *piece, Error *error) {
    double most = -1.0;
    for (const Member *other = assembly->members; other < assembly->members + assembly->count; other++) {
        if (other->group != group) {
            continue;
        }
        const Contact contact = members_contact(other, member, PIECE_SAMPLES);
        Tally tally;
        if (!contacts_tally(assembly->device, &contact, 1, 1.0f, &tally, error)) {
            return false;
        }
        *piece = tally_overlap(&tally) > most ? other->piece : *piece;
        most = MAX(most, tally_overlap(&tally));
    }
    return true;
}

static Member carried(Member member, Pose pose, float sign) {
    member.pose = pose_multiply(pose, member.pose);
    member.sign *= sign;
    return member;
}

/* A seam that can slide is not refined across, since that would undo its seating. */
static bool merge_sets(Assembly *assembly, const Seam *seam, Pose fixed_from_moving, float sign,
                       Error *error) {
    const int group = assembly->members[seam->fixed].group;
    const Member moving = carried(assembly->members[seam->moving], fixed_from_moving, sign);
    int piece = moving.piece;
    if (seam->hold == HELD_BY_SURFACE && !find_piece(assembly, group, &moving, &piece, error)) {
        return false;
    }
    for (Member *member = assembly->members; member < assembly->members + assembly->count; member++) {
        if (member->group == moving.group) {
            *member = carried(*member, fixed_from_moving, sign);
            member->group = group;
            member->piece = member->piece == moving.piece ? piece : member->piece;
        }
    }
    return true;
}

bool assembly_join_sets(Assembly *assembly, int fixed, int moving, bool are_both_sets, bool *merged,
                        Error *error) {
    SetPair *sets = calloc(1, sizeof *sets);
    if (!sets) {
        return FAIL_MEMORY(error);
    }
    sets->least_overlap = are_both_sets ? 0.0 : LEAST_LONE_OVERLAP;
    Seam seam = {.fixed = fixed, .moving = moving};
    Candidate *chosen = NULL;
    float signs[2];
    sets->fixed = set_view_create(assembly, assembly->members[fixed].group, &signs[0], error);
    sets->moving =
        sets->fixed ? set_view_create(assembly, assembly->members[moving].group, &signs[1], error) : NULL;
    bool done = sets->moving && list_candidates(sets, error) && choose(sets, &seam, &chosen, error);
    if (done && chosen) {
        seam.hold = chosen->hold;
        seam.is_ambiguous |= chosen->can_turn;
        const float sign = signs[0] * signs[1] * chosen->contact.sign;
        done = *merged = merge_sets(assembly, &seam, true_pose(sets, chosen), sign, error);
    }
    if (done && (chosen || seam.is_ambiguous) && assembly->seam_count < MAX_ALIGNED_VIEWS) {
        assembly->seams[assembly->seam_count++] = seam;
    }
    align_view_free(sets->fixed);
    align_view_free(sets->moving);
    free(sets);
    return done;
}
