/* Groups grow by their surest links first. A link stands only if no view of one group contradicts the views
 * of the other (Huber and Hebert, 2003), which is what exposes a wrong fit of two views. */
#include "pointcloud/align/assembly.h"
#include "pointcloud/align/fit.h"
#include "pointcloud/align/pair.h"

#include <stdlib.h>

enum {
    LINKS_PER_PAIR = 3,
    SEARCHES_PER_VIEW = 16,
    PATIENT_ROUNDS = 3,  /* Without a sure link, before doubtful ones are weighed. */
    PICKY_ROUNDS = 3,    /* Before those, for a part with flats: without a close link. */
    LEAST_SET_VIEWS = 4, /* Groups of so many are matched as wholes. */
    SET_ROUNDS = 12,     /* Without a link, before sets that do not match are given up. */
    MOST_WEIGHED_LINKS = 12,
    MOST_CHECKED_PAIRS = 256,
    CHECK_SAMPLES = 512,
};

static const double MOST_GROUP_CONFLICT = 0.06;
static const double MOST_SURE_CONFLICT = 0.03;
/* Neighbours in a round of scans share more. Less may be a corner of a machined part, which fits any other.
 */
static const double WIDE_OVERLAP = 0.6;
/* Of neighbours in a round of 12 stops. */
static const double CLOSE_OVERLAP = 0.9;
static const double MOST_CLOSE_CONFLICT = 0.008;
/* For the errors that add up along a chain of links. */
static const float CHAIN_SLACK = 1.5f;

/* The safest first. A corner of a machined part fits another corner firmly, while a view that faces a flat
 * can slide on its true neighbour. So views that nearly coincide come before all else. */
typedef enum {
    LINK_CLOSE,
    LINK_CLOSE_BUT_OPEN, /* It can slide, or has a rival. */
    LINK_SURE,
    LINK_DOUBTFUL,
} LinkRank;

typedef struct {
    int fixed, moving;
    Placing placing;
    LinkRank rank;
    bool is_ambiguous, is_spent;
} Link;

typedef struct {
    Assembly *assembly;
    Landmarks landmarks[MAX_ALIGNED_VIEWS];
    float signatures[MAX_ALIGNED_VIEWS][FPFH_BINS];
    bool was_searched[MAX_ALIGNED_VIEWS][MAX_ALIGNED_VIEWS];
    int searches[MAX_ALIGNED_VIEWS]; /* That each view took part in. */
    int search_count;
    bool has_flats; /* Some pair fits in a pose that can slide. */
    /* By the first views of two groups: the size of the former, when they were last matched as wholes. */
    uint16_t matched_sizes[MAX_ALIGNED_VIEWS][MAX_ALIGNED_VIEWS];
    Link *links;
    int link_count;
    Contact contacts[MOST_CHECKED_PAIRS];
    Evidence evidence[MOST_CHECKED_PAIRS];
} Joiner;

static int group_of(const Joiner *joiner, int view) {
    return joiner->assembly->members[view].group;
}

static int group_size(const Joiner *joiner, int group) {
    int size = 0;
    for (int view = 0; view < joiner->assembly->count; view++) {
        size += group_of(joiner, view) == group;
    }
    return size;
}

static int size_around(const Joiner *joiner, int view) {
    return group_size(joiner, group_of(joiner, view));
}

static bool is_in_set(const Joiner *joiner, int view) {
    return size_around(joiner, view) >= LEAST_SET_VIEWS;
}

/* Lower is likelier: views that look alike, that were given one after the other, and that have had few tries.
 */
static double search_cost(const Joiner *joiner, int a, int b) {
    double squares = 0.0;
    for (int bin = 0; bin < FPFH_BINS; bin++) {
        squares += square(joiner->signatures[a][bin] - joiner->signatures[b][bin]);
    }
    return (sqrt(squares) + 1.0) * (abs(a - b) == 1 ? 0.3 : 1.0) *
           (4 + joiner->searches[a] + joiner->searches[b]);
}

static LinkRank rank_of_best(const Placings *placings) {
    const Placing *best = placings->at;
    const bool is_sure = best->grade == GRADE_GOOD && !placings->is_ambiguous;
    if (best->evidence.overlap >= CLOSE_OVERLAP &&
        evidence_conflict(&best->evidence) <= MOST_CLOSE_CONFLICT && best->slide_count <= 1) {
        return is_sure ? LINK_CLOSE : LINK_CLOSE_BUT_OPEN;
    }
    return is_sure ? LINK_SURE : LINK_DOUBTFUL;
}

static bool search_pair(Joiner *joiner, int fixed, int moving, Error *error) {
    joiner->was_searched[fixed][moving] = joiner->was_searched[moving][fixed] = true;
    joiner->searches[fixed]++;
    joiner->searches[moving]++;
    joiner->search_count++;
    Placings placings;
    if (!find_placings(&joiner->landmarks[fixed], &joiner->landmarks[moving], &placings, error)) {
        return false;
    }
    for (int i = 0; i < MIN(placings.count, LINKS_PER_PAIR) && placings.at[i].grade != GRADE_REFUSED; i++) {
        joiner->links[joiner->link_count++] = (Link){
            .fixed = fixed,
            .moving = moving,
            .placing = placings.at[i],
            .rank = i == 0 ? rank_of_best(&placings) : LINK_DOUBTFUL,
            .is_ambiguous = placings.is_ambiguous,
        };
        joiner->has_flats |= placings.at[i].slide_count > 0;
    }
    return true;
}

static bool search_from_group(Joiner *joiner, int group, Error *error) {
    const int count = joiner->assembly->count;
    double least_cost = INFINITY;
    int inside = 0;
    int outside = 0;
    for (int a = 0; a < count; a++) {
        for (int b = 0; b < count && group_of(joiner, a) == group; b++) {
            if (group_of(joiner, b) != group && !joiner->was_searched[a][b] &&
                search_cost(joiner, a, b) < least_cost) {
                least_cost = search_cost(joiner, a, b);
                inside = a;
                outside = b;
            }
        }
    }
    return inside == outside || joiner->search_count == SEARCHES_PER_VIEW * count ||
           search_pair(joiner, inside, outside, error);
}

/* A member of the moving view's group, as the link would place it. */
static Member moved_by(const Joiner *joiner, const Link *link, Member member) {
    const Member *fixed = &joiner->assembly->members[link->fixed];
    const Member *moving = &joiner->assembly->members[link->moving];
    const Pose placed = pose_multiply(fixed->pose, link->placing.fixed_from_moving);
    member.pose =
        pose_squared_up(pose_multiply(pose_multiply(placed, pose_inverse(moving->pose)), member.pose));
    member.sign *= fixed->sign * moving->sign * link->placing.evidence.sign;
    member.group = fixed->group;
    member.piece = member.piece == moving->piece ? fixed->piece : member.piece;
    return member;
}

/* Sums the evidence of the pairs between the two groups, or of an even choice of them. One pair that is a
 * contradiction outweighs all that agree. */
static bool weigh_link(Joiner *joiner, const Link *link, Evidence *total, Error *error) {
    const Assembly *assembly = joiner->assembly;
    const int fixed_group = group_of(joiner, link->fixed);
    const int moving_group = group_of(joiner, link->moving);
    const uint32_t pairs = (uint32_t)(group_size(joiner, fixed_group) * group_size(joiner, moving_group));
    const uint32_t wanted = MIN(pairs, MOST_CHECKED_PAIRS);
    *total = link->placing.evidence;
    if (pairs == 1) {
        return true;
    }
    uint32_t count = 0;
    uint32_t seen = 0;
    for (int i = 0; i < assembly->count * assembly->count; i++) {
        const Member *fixed = &assembly->members[i / assembly->count];
        const Member *moving = &assembly->members[i % assembly->count];
        if (fixed->group == fixed_group && moving->group == moving_group && count < wanted &&
            seen++ == spread_index(count, wanted, pairs)) {
            const Member moved = moved_by(joiner, link, *moving);
            joiner->contacts[count++] = members_contact(fixed, &moved, CHECK_SAMPLES);
        }
    }
    if (!contacts_weigh(assembly->device, joiner->contacts, count, CHAIN_SLACK, joiner->evidence, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        total->agreeing_area += joiner->evidence[i].agreeing_area;
        const Evidence *pair = &joiner->evidence[i];
        total->conflicting_area +=
            is_contradiction(pair->overlap, evidence_conflict(pair)) ? INFINITY : pair->conflicting_area;
    }
    return true;
}

static void merge_by(Joiner *joiner, Link link, bool is_ambiguous) {
    Assembly *assembly = joiner->assembly;
    if (group_of(joiner, link.moving) == group_of(joiner, 0)) {
        const int fixed = link.moving;
        link.moving = link.fixed;
        link.fixed = fixed;
        link.placing.fixed_from_moving = pose_inverse(link.placing.fixed_from_moving);
    }
    for (int view = 0; view < assembly->count; view++) {
        if (view != link.moving && group_of(joiner, view) == group_of(joiner, link.moving)) {
            assembly->members[view] = moved_by(joiner, &link, assembly->members[view]);
        }
    }
    Member *moving = &assembly->members[link.moving];
    *moving = moved_by(joiner, &link, *moving);
    moving->rival_of = is_ambiguous ? link.fixed : moving->rival_of;
}

/* Whether the link's groups were found to fit in several ways as wholes. No two of their views know better.
 */
static bool is_undecidable(const Joiner *joiner, const Link *link) {
    const Assembly *assembly = joiner->assembly;
    const int a = group_of(joiner, link->fixed);
    const int b = group_of(joiner, link->moving);
    for (const Seam *seam = assembly->seams; seam < assembly->seams + assembly->seam_count; seam++) {
        const int fixed = group_of(joiner, seam->fixed);
        const int moving = group_of(joiner, seam->moving);
        if ((fixed == a && moving == b) || (fixed == b && moving == a)) {
            return true;
        }
    }
    return false;
}

/* Two sets are better matched as wholes than by a doubtful or narrow link. */
static bool is_trusted(const Joiner *joiner, const Link *link, LinkRank worst) {
    if (!is_in_set(joiner, link->fixed) || !is_in_set(joiner, link->moving)) {
        return link->rank <= worst;
    }
    return link->rank <= MIN(worst, LINK_SURE) && !is_undecidable(joiner, link) &&
           (link->placing.evidence.overlap >= WIDE_OVERLAP || worst == LINK_DOUBTFUL);
}

/* The best that is not spent and joins two groups; or NULL. */
static Link *best_link(const Joiner *joiner, LinkRank worst) {
    Link *best = NULL;
    for (Link *link = joiner->links; link < joiner->links + joiner->link_count; link++) {
        if (!link->is_spent && group_of(joiner, link->fixed) != group_of(joiner, link->moving) &&
            (!best || evidence_score(&link->placing.evidence) > evidence_score(&best->placing.evidence)) &&
            is_trusted(joiner, link, worst)) {
            best = link;
        }
    }
    return best;
}

static bool take_links(Joiner *joiner, LinkRank worst, bool *merged, Error *error) {
    for (Link *link; (link = best_link(joiner, worst));) {
        Evidence total;
        if (!weigh_link(joiner, link, &total, error)) {
            return false;
        }
        if (evidence_conflict(&total) <= MOST_SURE_CONFLICT) {
            merge_by(joiner, *link, link->is_ambiguous);
            *merged = true;
        } else {
            link->rank = LINK_DOUBTFUL;
        }
    }
    return true;
}

/* The longer the search has found no close link, the lesser the links that will do. */
static bool take_sure_links(Joiner *joiner, int idle_rounds, bool *merged, Error *error) {
    if (!joiner->has_flats) {
        return take_links(joiner, LINK_SURE, merged, error);
    }
    return take_links(joiner, LINK_CLOSE, merged, error) &&
           (*merged || idle_rounds == 0 || take_links(joiner, LINK_CLOSE_BUT_OPEN, merged, error)) &&
           (*merged || idle_rounds < PICKY_ROUNDS || take_links(joiner, LINK_SURE, merged, error));
}

/* Whether two links join the same groups, in clearly different poses. */
static bool links_differ(const Joiner *joiner, const Link *a, const Link *b) {
    const Member *members = joiner->assembly->members;
    const bool is_alike = members[a->fixed].group == members[b->fixed].group &&
                          members[a->moving].group == members[b->moving].group;
    const bool is_reverse = members[a->fixed].group == members[b->moving].group &&
                            members[a->moving].group == members[b->fixed].group;
    if (!is_alike && !is_reverse) {
        return false;
    }
    const Member fixed = is_alike ? members[b->fixed] : moved_by(joiner, a, members[b->fixed]);
    const Member moving = is_alike ? moved_by(joiner, a, members[b->moving]) : members[b->moving];
    const Member placed = {.view = moving.view,
                           .pose = pose_multiply(fixed.pose, b->placing.fixed_from_moving)};
    const Contact contact = members_contact(&fixed, &moving, 0);
    return contact_distance(&contact, members_contact(&fixed, &placed, 0).pose) >
           2.0 * contact_grain(&contact);
}

/* Of the best few, the one that the groups as wholes speak for most. Those that they contradict are dropped.
 */
static bool take_doubtful_link(Joiner *joiner, bool *merged, Error *error) {
    Link *weighed[MOST_WEIGHED_LINKS];
    double scores[MOST_WEIGHED_LINKS];
    int count = 0;
    int best = 0;
    for (Link *link; count < MOST_WEIGHED_LINKS && (link = best_link(joiner, LINK_DOUBTFUL));) {
        link->is_spent = true;
        Evidence total;
        if (!weigh_link(joiner, link, &total, error)) {
            return false;
        }
        if (evidence_conflict(&total) <= MOST_GROUP_CONFLICT) {
            weighed[count] = link;
            scores[count] = evidence_score(&total);
            best = scores[count] > scores[best] ? count : best;
            count++;
        }
    }
    bool is_ambiguous = false;
    for (int i = 0; i < count; i++) {
        weighed[i]->is_spent = false;
        is_ambiguous |= scores[i] > 0.5 * scores[best] && links_differ(joiner, weighed[best], weighed[i]);
    }
    if (count > 0) {
        merge_by(joiner, *weighed[best], is_ambiguous);
        *merged = true;
    }
    return true;
}

static bool is_all_sets(const Joiner *joiner) {
    bool is_all = true;
    for (int view = 0; view < joiner->assembly->count; view++) {
        is_all &= is_in_set(joiner, view);
    }
    return is_all;
}

/* The first view of each group, the largest group first. Returns their number. */
static int list_groups(const Joiner *joiner, int firsts[MAX_ALIGNED_VIEWS]) {
    bool is_listed[MAX_ALIGNED_VIEWS] = {false};
    int count = 0;
    for (int view = 0; view < joiner->assembly->count; view++) {
        const int group = group_of(joiner, view);
        if (is_listed[group]) {
            continue;
        }
        is_listed[group] = true;
        int place = count++;
        for (; place > 0 && size_around(joiner, firsts[place - 1]) < size_around(joiner, view); place--) {
            firsts[place] = firsts[place - 1];
        }
        firsts[place] = view;
    }
    return count;
}

/* Matches each set with each smaller group, until two merge. They are tried again once one has grown by half.
 */
static bool match_sets(Joiner *joiner, bool *merged, Error *error) {
    int firsts[MAX_ALIGNED_VIEWS];
    const int count = list_groups(joiner, firsts);
    bool is_refined = false;
    for (int b = 1; b < count; b++) {
        for (int a = 0; a < b && !*merged && is_in_set(joiner, firsts[a]); a++) {
            const int first = MIN(firsts[a], firsts[b]);
            const int second = MAX(firsts[a], firsts[b]);
            uint16_t *tried[] = {&joiner->matched_sizes[first][second],
                                 &joiner->matched_sizes[second][first]};
            if (2 * size_around(joiner, first) < 3 * *tried[0] &&
                2 * size_around(joiner, second) < 3 * *tried[1]) {
                continue;
            }
            *tried[0] = (uint16_t)size_around(joiner, first);
            *tried[1] = (uint16_t)size_around(joiner, second);
            if ((!is_refined && !assembly_refine(joiner->assembly, false, error)) ||
                !assembly_join_sets(joiner->assembly, first, second, is_in_set(joiner, firsts[b]), merged,
                                    error)) {
                return false;
            }
            is_refined = true;
        }
    }
    return true;
}

/* In each round every group makes one search. */
static bool grow_groups(Joiner *joiner, Error *error) {
    const int count = joiner->assembly->count;
    for (bool merged = is_all_sets(joiner); merged;) { /* Sets that were given need no pairs. */
        merged = false;
        if (!match_sets(joiner, &merged, error)) {
            return false;
        }
    }
    for (int idle_rounds = 0; group_size(joiner, group_of(joiner, 0)) < count;) {
        const int searches_before = joiner->search_count;
        for (int view = 0; view < count; view++) {
            if (group_of(joiner, view) == view && !search_from_group(joiner, view, error)) {
                return false;
            }
        }
        const bool is_exhausted = joiner->search_count == searches_before;
        bool merged = false;
        if (!take_sure_links(joiner, is_exhausted ? PICKY_ROUNDS : idle_rounds, &merged, error)) {
            return false;
        }
        idle_rounds = merged ? 0 : idle_rounds + 1;
        const bool has_only_sets = is_all_sets(joiner);
        const bool is_stuck =
            is_exhausted || idle_rounds >= PATIENT_ROUNDS + (joiner->has_flats ? PICKY_ROUNDS : 0);
        if (!merged && (has_only_sets || is_stuck) && !match_sets(joiner, &merged, error)) {
            return false;
        }
        if (!merged && is_stuck && !take_doubtful_link(joiner, &merged, error)) {
            return false;
        }
        if (!merged && (is_exhausted || (has_only_sets && idle_rounds >= SET_ROUNDS))) {
            break;
        }
    }
    return true;
}

bool assembly_join(Assembly *assembly, Error *error) {
    const AlignView *views[MAX_ALIGNED_VIEWS];
    bool is_one_group = true;
    for (int i = 0; i < assembly->count; i++) {
        views[i] = assembly->members[i].view;
        is_one_group &= assembly->members[i].group == assembly->members[0].group;
    }
    if (is_one_group) {
        return true;
    }
    Joiner *joiner = calloc(1, sizeof *joiner);
    Link *links = calloc((size_t)assembly->count * SEARCHES_PER_VIEW * LINKS_PER_PAIR, sizeof *links);
    bool done = (joiner && links) || FAIL_MEMORY(error);
    const double voxel = landmarks_voxel(views, assembly->count);
    for (int i = 0; done && i < assembly->count; i++) {
        done = landmarks_create(&joiner->landmarks[i], views[i], voxel, error);
        if (done) {
            landmarks_signature(&joiner->landmarks[i], joiner->signatures[i]);
        }
    }
    if (done) {
        joiner->assembly = assembly;
        joiner->links = links;
        done = grow_groups(joiner, error);
    }
    for (int i = 0; joiner && i < assembly->count; i++) {
        landmarks_free(&joiner->landmarks[i]);
    }
    free(joiner);
    free(links);
    return done;
}
