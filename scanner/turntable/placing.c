#include "scanner/turntable/placing.h"

#include "base/quaternion.h"

bool table_views_add(TableViews *views, const Cloud *cloud, const TableView *view, Error *error) {
    const int at = views->count;
    if (at == MAX_ALIGNED_VIEWS) {
        return FAIL(error, "at most %d views can be joined", MAX_ALIGNED_VIEWS);
    }
    views->views[at] = align_view_create(cloud, &(AlignViewSettings){.is_oriented = true}, error);
    if (!views->views[at] || !flank_take(cloud, view->up, &views->flanks[at], error)) {
        align_view_free(views->views[at]);
        flank_free(&views->flanks[at]);
        return FAIL_IN(error, "%s", view->name);
    }
    views->device = cloud->device;
    views->names[at] = view->name;
    views->poses[at] = view->pose;
    views->is_posed[view->is_turned_over] = view->is_posed;
    views->upright_count += !view->is_turned_over;
    views->count++;
    return true;
}

void table_views_free(TableViews *views) {
    for (int i = 0; i < views->count; i++) {
        align_view_free(views->views[i]);
        flank_free(&views->flanks[i]);
    }
    views->count = views->upright_count = 0;
}

static bool is_contradicted(const Alignment *alignment) {
    for (int i = 0; i < alignment->pair_count; i++) {
        if (alignment->pairs[i].grade == GRADE_REFUSED) {
            return true;
        }
    }
    return false;
}

static int count_unplaced(const Alignment *alignment) {
    int count = 0;
    for (int i = 0; i < alignment->view_count; i++) {
        count += !alignment->is_placed[i];
    }
    return count;
}

static bool is_sound(const Alignment *alignment) {
    return count_unplaced(alignment) == 0 && !is_contradicted(alignment);
}

/* Views that are not placed have kept their starting poses. */
static void trust_starting_poses(Alignment *alignment) {
    for (int i = 0; i < alignment->view_count; i++) {
        alignment->is_placed[i] = true;
    }
}

/* Replaces the alignment if a search from no poses gives a sound one. */
static bool search_afresh(AlignView *const *views, Alignment *alignment, Warnings *warnings, Error *error) {
    Alignment fresh;
    const bool searched = align_views(views, alignment->view_count, NULL, &fresh, error);
    if (!searched || !is_sound(&fresh)) {
        alignment_free(&fresh);
        return searched;
    }
    for (int view = 0; view < fresh.view_count; view++) {
        fresh.poses[view] = pose_multiply(alignment->poses[0], fresh.poses[view]);
    }
    alignment_free(alignment);
    *alignment = fresh;
    warnings_add(warnings,
                 "the views did not fit where the axis put them, and were aligned without it; if the "
                 "table or the scanner has been moved, calibrate the axis again");
    return true;
}

static double degrees_between(Pose a, Pose b) {
    return vec3d_length(mat3d_axis_angle(mat3d_multiply(mat3d_transpose(a.rotation), b.rotation))) * 180.0 /
           PI;
}

/* The caller frees the alignment, whatever the outcome. */
static bool place_side(const TableViews *views, int side, Pose *poses, Alignment *alignment,
                       TableFit *placement, Warnings *warnings, Error *error) {
    const int first = side ? views->upright_count : 0;
    const int count = side ? views->count - first : views->upright_count;
    const bool is_posed = views->is_posed[side];
    if (!align_views(views->views + first, count,
                     &(AlignStart){.poses = is_posed ? views->poses + first : NULL}, alignment, error) ||
        (is_posed && !is_sound(alignment) &&
         !search_afresh(views->views + first, alignment, warnings, error))) {
        return false;
    }
    /* The two faces of a sheet share no surface, and only the table can say how they lie. */
    if (is_posed && count_unplaced(alignment) > 0 && !is_contradicted(alignment)) {
        warnings_add(warnings,
                     "%d of the views could not be checked against the first, and are placed by the table's "
                     "angle alone",
                     count_unplaced(alignment));
        trust_starting_poses(alignment);
    }
    for (int i = 0; i < count; i++) {
        poses[first + i] = alignment->poses[i];
        const double correction =
            is_posed ? degrees_between(views->poses[first + i], alignment->poses[i]) : NAN;
        placement->correction_degrees = fmax(placement->correction_degrees, correction);
    }
    return alignment_check(alignment, views->names + first, NULL, error);
}

/* Leaves the alignment empty if the flanks do not give one. */
static bool join_by_flanks(const TableViews *views, const Pose *poses, Alignment *alignment,
                           Warnings *warnings, Error *error) {
    AlignedPair pair;
    if (!flanks_join(views->device, views->flanks, poses, views->upright_count, views->count, &pair, error)) {
        return false;
    }
    if (pair.grade < GRADE_FAIR) {
        return true;
    }
    Pose joined[MAX_ALIGNED_VIEWS];
    for (int i = 0; i < views->count; i++) {
        joined[i] = i < views->upright_count ? poses[i] : pose_multiply(pair.fit.fixed_from_moving, poses[i]);
    }
    if (!align_views(views->views, views->count, &(AlignStart){.poses = joined}, alignment, error)) {
        return false;
    }
    if (is_contradicted(alignment)) {
        alignment_free(alignment);
        return true;
    }
    trust_starting_poses(alignment);
    if (pair.is_ambiguous || pair.fit.slide_count > 0) {
        warnings_add(warnings,
                     "the part's flanks fit together in more than one way, so check how its two sides lie; "
                     "if wrongly, lay it on its side in place of turning it right over");
    }
    return true;
}

/* For a part that was laid on its side, whose single views overlap well. */
static bool join_by_views(const TableViews *views, const Pose *poses, Alignment *alignment, Error *error) {
    int sets[MAX_ALIGNED_VIEWS];
    for (int i = 0; i < views->count; i++) {
        sets[i] = i >= views->upright_count;
    }
    return align_views(views->views, views->count, &(AlignStart){.poses = poses, .sets = sets}, alignment,
                       error) &&
           (count_unplaced(alignment) == 0 ||
            FAIL(error,
                 "the two sides share too little surface to be joined; lay the part on its side in place of "
                 "turning it right over, or lower the scanner"));
}

bool table_views_place(TableViews *views, TableFit *placement, Warnings *warnings, Error *error) {
    *placement = (TableFit){.correction_degrees = NAN};
    Pose poses[MAX_ALIGNED_VIEWS];
    Alignment alignment;
    bool placed = place_side(views, 0, poses, &alignment, placement, warnings, error);
    if (placed && views->count > views->upright_count) {
        alignment_free(&alignment);
        placed = place_side(views, 1, poses, &alignment, placement, warnings, error);
        alignment_free(&alignment);
        placed = placed && join_by_flanks(views, poses, &alignment, warnings, error) &&
                 (alignment.view_count > 0 || join_by_views(views, poses, &alignment, error));
    }
    placed = placed && alignment_check(&alignment, views->names, warnings, error);
    if (placed) {
        double squares = 0.0;
        for (int i = 0; i < alignment.pair_count; i++) {
            squares += alignment.pairs[i].fit.rms * alignment.pairs[i].fit.rms;
        }
        placement->pairs = alignment.pair_count;
        placement->rms_mm = placement->pairs > 0 ? sqrt(squares / placement->pairs) : NAN;
        memcpy(views->poses, alignment.poses, (size_t)views->count * sizeof *views->poses);
    }
    alignment_free(&alignment);
    return placed;
}
