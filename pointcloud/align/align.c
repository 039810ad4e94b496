#include "pointcloud/align/assembly.h"
#include "pointcloud/align/evidence.h"

#include <stdlib.h>

static Pose starting_pose(const AlignStart *start, int view) {
    return start->poses ? start->poses[view] : (Pose){mat3d_identity(), {0, 0, 0}};
}

static int first_of_set(const AlignStart *start, int view) {
    int first = start->poses ? 0 : view;
    while (start->poses && start->sets && start->sets[first] != start->sets[view]) {
        first++;
    }
    return first;
}

static void assemble(Assembly *assembly, AlignView *const *views, int count, const AlignStart *start) {
    *assembly = (Assembly){.device = views[0]->memory.device, .count = count};
    for (int view = 0; view < count; view++) {
        const int first = first_of_set(start, view);
        assembly->members[view] = (Member){
            .view = views[view],
            .pose = starting_pose(start, view),
            .group = first,
            .piece = first,
            .body = start->keeps_sets_rigid ? first : view,
            .sign = !start->poses || views[view]->is_sided ? 1.0f : 0.0f,
            .rival_of = -1,
        };
    }
}

/* Placed are the views that sound pairs, seams or a rigid set, link to the first. */
static void mark_placed(const Assembly *assembly, Alignment *alignment) {
    bool is_linked[MAX_ALIGNED_VIEWS] = {true};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < alignment->pair_count; i++) {
            const AlignedPair *pair = &alignment->pairs[i];
            bool *fixed = &is_linked[assembly->members[pair->fixed].body];
            bool *moving = &is_linked[assembly->members[pair->moving].body];
            if (pair->grade != GRADE_REFUSED && *fixed != *moving) {
                *fixed = *moving = has_grown = true;
            }
        }
        for (const Seam *seam = assembly->seams; seam < assembly->seams + assembly->seam_count; seam++) {
            bool *fixed = &is_linked[assembly->members[seam->fixed].body];
            bool *moving = &is_linked[assembly->members[seam->moving].body];
            if (seam->hold != HELD_BY_NOTHING && *fixed != *moving) {
                *fixed = *moving = has_grown = true;
            }
        }
    }
    for (int view = 0; view < assembly->count; view++) {
        alignment->is_placed[view] = is_linked[assembly->members[view].body];
    }
}

/* A pair that shares too little to be judged is left out. One that is refused for its conflict stays. */
static void keep_telling_pairs(Alignment *alignment) {
    int kept = 0;
    for (int i = 0; i < alignment->pair_count; i++) {
        AlignedPair pair = alignment->pairs[i];
        pair.is_ambiguous &= pair.fit.slide_count == 0;
        pair.grade = pair.is_ambiguous ? MIN(pair.grade, GRADE_FAIR) : pair.grade;
        if (alignment->is_placed[pair.fixed] && alignment->is_placed[pair.moving] &&
            (pair.grade != GRADE_REFUSED || is_contradiction(pair.fit.overlap, pair.conflict))) {
            alignment->pairs[kept++] = pair;
        }
    }
    alignment->pair_count = kept;
}

static bool align_many(AlignView *const *views, const AlignStart *start, Alignment *alignment, Error *error) {
    Assembly *assembly = malloc(sizeof *assembly);
    alignment->seams = malloc(sizeof assembly->seams);
    if (!assembly || !alignment->seams) {
        free(assembly);
        return FAIL_MEMORY(error);
    }
    assemble(assembly, views, alignment->view_count, start);
    const bool done = (!start->poses || assembly_refine(assembly, true, error)) &&
                      assembly_join(assembly, error) && assembly_refine(assembly, false, error) &&
                      assembly_list_pairs(assembly, &alignment->pairs, &alignment->pair_count, error);
    if (done) {
        alignment->seam_count = assembly->seam_count;
        memcpy(alignment->seams, assembly->seams, sizeof assembly->seams);
        mark_placed(assembly, alignment);
        keep_telling_pairs(alignment);
    }
    for (int view = 0; done && view < assembly->count; view++) {
        alignment->poses[view] =
            alignment->is_placed[view] ? assembly->members[view].pose : alignment->poses[view];
    }
    free(assembly);
    return done;
}

/* Two views close no loop, so their pair is all there is to find. It is kept even if it is refused. */
static bool align_two(AlignView *const *views, const AlignStart *start, Alignment *alignment, Error *error) {
    AlignedPair *pair = alignment->pairs = malloc(sizeof *pair);
    Pose *poses = alignment->poses;
    if (!pair) {
        return FAIL_MEMORY(error);
    }
    const Pose rough = pose_multiply(pose_inverse(poses[0]), poses[1]);
    if (first_of_set(start, 1) == 0 ? !align_pair_from(views[0], views[1], rough, pair, error)
                                    : !align_pair(views[0], views[1], pair, error)) {
        return false;
    }
    alignment->pair_count = 1;
    alignment->is_placed[1] = pair->grade != GRADE_REFUSED;
    poses[1] = alignment->is_placed[1] ? pose_multiply(poses[0], pair->fit.fixed_from_moving) : poses[1];
    return true;
}

bool align_views(AlignView *const *views, int count, const AlignStart *start, Alignment *alignment,
                 Error *error) {
    const AlignStart given = start ? *start : (AlignStart){0};
    *alignment = (Alignment){0};
    if (count < 1 || count > MAX_ALIGNED_VIEWS) {
        return FAIL(error, "%d views cannot be aligned at once; give from 1 to %d", count, MAX_ALIGNED_VIEWS);
    }
    alignment->poses = calloc((size_t)count, sizeof *alignment->poses);
    alignment->is_placed = calloc((size_t)count, sizeof *alignment->is_placed);
    if (!alignment->poses || !alignment->is_placed) {
        return FAIL_MEMORY(error);
    }
    alignment->view_count = count;
    alignment->is_placed[0] = true;
    for (int view = 0; view < count; view++) {
        alignment->poses[view] = starting_pose(&given, view);
    }
    const bool is_pair = count == 2 && !(given.keeps_sets_rigid && first_of_set(&given, 1) == 0);
    return (is_pair ? align_two : align_many)(views, &given, alignment, error);
}

void alignment_free(Alignment *alignment) {
    free(alignment->poses);
    free(alignment->is_placed);
    free(alignment->pairs);
    free(alignment->seams);
    *alignment = (Alignment){0};
}
