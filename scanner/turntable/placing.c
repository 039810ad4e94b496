#include "scanner/turntable/placing.h"

#include "base/quaternion.h"

bool table_views_add(TableViews *views, const Cloud *cloud, const char *name, int set, Pose pose,
                     Error *error) {
    const int at = views->count;
    if (at == MAX_ALIGNED_VIEWS) {
        return FAIL(error, "at most %d views can be joined", MAX_ALIGNED_VIEWS);
    }
    if (cloud->count == 0) {
        return FAIL(error, "%s shows nothing on the table", name);
    }
    views->views[at] = align_view_create(cloud, &(AlignViewSettings){.is_oriented = true}, error);
    if (!views->views[at]) {
        return FAIL_IN(error, "%s", name);
    }
    views->names[at] = name;
    views->sets[at] = set;
    views->poses[at] = pose;
    views->count++;
    return true;
}

void table_views_free(TableViews *views) {
    for (int i = 0; i < views->count; i++) {
        align_view_free(views->views[i]);
    }
    views->count = 0;
}

static bool has_starting_poses(const TableViews *views) {
    for (int i = 1; i < views->count; i++) {
        if (views->sets[i] == views->sets[i - 1]) {
            return true;
        }
    }
    return false;
}

static bool is_contradicted(const Alignment *alignment) {
    for (int i = 0; i < alignment->pair_count; i++) {
        if (alignment->pairs[i].grade == GRADE_REFUSED) {
            return true;
        }
    }
    return false;
}

static bool is_sound(const Alignment *alignment) {
    for (int i = 0; i < alignment->view_count; i++) {
        if (!alignment->is_placed[i]) {
            return false;
        }
    }
    return !is_contradicted(alignment);
}

/* The first of the view's set that is placed, or -1. */
static int anchor_of(const TableViews *views, const Alignment *alignment, int view) {
    for (int i = 0; i < views->count; i++) {
        if (views->sets[i] == views->sets[view] && alignment->is_placed[i]) {
            return i;
        }
    }
    return -1;
}

/* Where the view would be if its set had moved as one with the anchor. */
static Pose carried_pose(const TableViews *views, const Alignment *alignment, int anchor, int view) {
    return pose_multiply(pose_multiply(alignment->poses[anchor], pose_inverse(views->poses[anchor])),
                         views->poses[view]);
}

/* The two faces of a sheet share no surface, and only the table can say how they lie. */
static void trust_table(const TableViews *views, Alignment *alignment, Warnings *warnings) {
    int carried = 0;
    const char *first = NULL;
    for (int view = 0; view < views->count; view++) {
        const int anchor = anchor_of(views, alignment, view);
        if (!alignment->is_placed[view] && anchor >= 0) {
            alignment->poses[view] = carried_pose(views, alignment, anchor, view);
            alignment->is_placed[view] = true;
            first = carried++ ? first : views->names[view];
        }
    }
    if (carried > 0) {
        warnings_add(
            warnings,
            "%d of the views, from %s on, could not be checked against the others, and are placed by "
            "the table's angle alone",
            carried, first);
    }
}

static Placement measure(const TableViews *views, const Alignment *alignment) {
    Placement placement = {.pairs = alignment->pair_count, .correction_degrees = NAN};
    double squares = 0.0;
    for (int i = 0; i < alignment->pair_count; i++) {
        squares += alignment->pairs[i].fit.rms * alignment->pairs[i].fit.rms;
    }
    placement.rms_mm = placement.pairs > 0 ? sqrt(squares / placement.pairs) : NAN;
    for (int view = 0; view < views->count; view++) {
        const int anchor = anchor_of(views, alignment, view);
        if (anchor >= 0 && anchor != view) {
            const Pose change = pose_multiply(pose_inverse(carried_pose(views, alignment, anchor, view)),
                                              alignment->poses[view]);
            placement.correction_degrees = fmax(placement.correction_degrees,
                                                vec3d_length(mat3d_axis_angle(change.rotation)) * 180.0 / PI);
        }
    }
    return placement;
}

/* Replaces the alignment if a search from no poses gives a sound one. */
static bool search_afresh(const TableViews *views, Alignment *alignment, Warnings *warnings, Error *error) {
    Alignment fresh;
    const bool searched = align_views(views->views, views->count, NULL, &fresh, error);
    if (!searched || !is_sound(&fresh)) {
        alignment_free(&fresh);
        return searched;
    }
    for (int view = 0; view < views->count; view++) {
        fresh.poses[view] = pose_multiply(views->poses[0], fresh.poses[view]);
    }
    alignment_free(alignment);
    *alignment = fresh;
    warnings_add(warnings,
                 "the views did not fit where the axis put them, and were aligned without it; if the "
                 "table or the scanner has been moved, calibrate the axis again");
    return true;
}

bool table_views_place(TableViews *views, Placement *placement, Warnings *warnings, Error *error) {
    const bool is_posed = has_starting_poses(views);
    const AlignStart start = {.poses = views->poses, .sets = views->sets};
    Alignment alignment;
    bool placed = align_views(views->views, views->count, is_posed ? &start : NULL, &alignment, error) &&
                  (!is_posed || is_sound(&alignment) || search_afresh(views, &alignment, warnings, error));
    if (placed && !is_contradicted(&alignment)) {
        trust_table(views, &alignment, warnings);
    }
    placed = placed && alignment_check(&alignment, views->names, warnings, error);
    if (placed) {
        *placement = measure(views, &alignment);
        memcpy(views->poses, alignment.poses, (size_t)views->count * sizeof *views->poses);
    }
    alignment_free(&alignment);
    return placed;
}
