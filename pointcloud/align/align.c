#include "pointcloud/align/assembly.h"

#include <stdio.h>
#include <stdlib.h>

/* Past this, surfaces that overlap are not of one object in one pose. */
static const double GROSS_CONFLICT = 0.1;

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
            .body = start->keeps_sets_rigid ? first : view,
            .sign = !start->poses || views[view]->is_sided ? 1.0f : 0.0f,
            .rival_of = -1,
        };
    }
}

/* Placed are the views that sound pairs, or a rigid set, link to the first. */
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
    }
    for (int view = 0; view < assembly->count; view++) {
        alignment->is_placed[view] = is_linked[assembly->members[view].body];
    }
}

/* A pair that shares too little to be judged is left out. One that is refused for its conflict stays. */
static void keep_telling_pairs(Alignment *alignment) {
    const double least_overlap = 0.2;
    int kept = 0;
    for (int i = 0; i < alignment->pair_count; i++) {
        AlignedPair pair = alignment->pairs[i];
        pair.is_ambiguous &= pair.fit.slide_count == 0;
        pair.grade = pair.is_ambiguous ? MIN(pair.grade, GRADE_FAIR) : pair.grade;
        if (alignment->is_placed[pair.fixed] && alignment->is_placed[pair.moving] &&
            (pair.grade != GRADE_REFUSED ||
             (pair.conflict > GROSS_CONFLICT && pair.fit.overlap > least_overlap))) {
            alignment->pairs[kept++] = pair;
        }
    }
    alignment->pair_count = kept;
}

static bool align_many(AlignView *const *views, const AlignStart *start, Alignment *alignment, Error *error) {
    Assembly *assembly = malloc(sizeof *assembly);
    if (!assembly) {
        return FAIL_MEMORY(error);
    }
    assemble(assembly, views, alignment->view_count, start);
    const bool done = (!start->poses || assembly_refine(assembly, true, error)) &&
                      assembly_join(assembly, error) && assembly_refine(assembly, false, error) &&
                      assembly_list_pairs(assembly, &alignment->pairs, &alignment->pair_count, error);
    if (done) {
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
    *alignment = (Alignment){0};
}

static bool name_unplaced(const Alignment *alignment, const char *const *names, Error *error) {
    char list[MESSAGE_CAPACITY / 2] = "";
    int count = 0;
    for (int view = 0; view < alignment->view_count; view++) {
        const size_t length = strlen(list);
        if (!alignment->is_placed[view]) {
            snprintf(list + length, sizeof list - length, "%s%s", count++ ? ", " : "", names[view]);
        }
    }
    if (count == 0) {
        return true;
    }
    const char *advice = "scan with more overlap, or give picked points or rough poses";
    if (count == alignment->view_count - 1) {
        return FAIL(error,
                    "%s and %s do not fit together: they overlap too little, or show different things; %s",
                    names[0], count == 1 ? list : "the other scans", advice);
    }
    return FAIL(error,
                "no place beside the other scans was found for %s, which may overlap them too little or "
                "show something else; %s",
                list, advice);
}

static void warn_of_slide(const AlignedPair *pair, const char *const *names, Warnings *warnings) {
    const Slide *slide = &pair->fit.slides[0];
    warnings_add(
        warnings,
        "%s can slide on %s in %d of 6 ways, such as %s (%.2f, %.2f, %.2f): what they share is flat or "
        "symmetric, so check the pose, or scan more of the shape",
        names[pair->moving], names[pair->fixed], pair->fit.slide_count,
        slide->is_turn ? "a turn about" : "a shift along", slide->direction.x, slide->direction.y,
        slide->direction.z);
}

/* A view is as sure as its best pair. */
static void warn_of_view(const Alignment *alignment, int view, const char *const *names, Warnings *warnings) {
    const AlignedPair *best = NULL;
    for (const AlignedPair *pair = alignment->pairs; pair < alignment->pairs + alignment->pair_count;
         pair++) {
        if ((pair->fixed == view || pair->moving == view) && pair->grade != GRADE_REFUSED &&
            (!best || pair->fit.slide_count < best->fit.slide_count ||
             (pair->fit.slide_count == best->fit.slide_count && pair->grade > best->grade))) {
            best = pair;
        }
    }
    if (best && best->fit.slide_count > 0) {
        warn_of_slide(best, names, warnings);
    } else if (best && best->grade == GRADE_POOR) {
        warnings_add(warnings, "%s fits %s poorly, with %.0f%% overlap and %.0f%% conflict; check the result",
                     names[best->moving], names[best->fixed], 100.0 * best->fit.overlap,
                     100.0 * best->conflict);
    }
}

bool alignment_check(const Alignment *alignment, const char *const *names, Warnings *warnings, Error *error) {
    if (!name_unplaced(alignment, names, error)) {
        return false;
    }
    for (int i = 0; i < alignment->pair_count; i++) {
        const AlignedPair *pair = &alignment->pairs[i];
        if (pair->is_ambiguous) {
            warnings_add(warnings,
                         "%s fits %s in more than one pose, as a symmetric shape does; if this is the "
                         "wrong one, give picked points or rough poses",
                         names[pair->moving], names[pair->fixed]);
        } else if (pair->grade == GRADE_REFUSED) {
            warnings_add(warnings, "%s contradicts %s; the part may have changed, or a scan is misplaced",
                         names[pair->moving], names[pair->fixed]);
        }
    }
    for (int view = 0; view < alignment->view_count; view++) {
        warn_of_view(alignment, view, names, warnings);
    }
    return true;
}
