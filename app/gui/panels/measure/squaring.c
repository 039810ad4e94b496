/* A scan lies as its scanner saw it. This gives it the part's own axes, so that its size, its sections and
 * its export mean something. */
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/measure/measure.h"

/* Faces that are more nearly parallel than about 12 degrees fix no second axis. */
static const double LEAST_SINE = 0.2;

/* A plane's normal points out of the part, and the part is to lie on the positive side. */
static Vec3d axis_of(const PartFeature *feature) {
    return vec3d_scale(feature->axis, feature->kind == FEATURE_PLANE ? -1.0 : 1.0);
}

static bool has_axis(const KeptFeature *kept) {
    return kept && (kept->feature.kind == FEATURE_PLANE || kept->feature.kind == FEATURE_CYLINDER);
}

/* `side` may be NULL. */
static Pose part_from_world(const PartFeature *base, const PartFeature *side) {
    const Vec3d z = axis_of(base);
    const Vec3d y = vec3d_normalized(vec3d_cross(z, side ? axis_of(side) : base->across));
    const Vec3d x = vec3d_cross(y, z);
    Vec3d origin = base->center;
    if (side && side->kind == FEATURE_PLANE && base->kind == FEATURE_PLANE) {
        const double to_edge =
            vec3d_dot(vec3d_sub(side->center, origin), side->axis) / vec3d_dot(x, side->axis);
        origin = vec3d_add(origin, vec3d_scale(x, to_edge));
    }
    return pose_inverse((Pose){mat3d_transpose(mat3d_from_rows(x, y, z)), origin});
}

static bool fixes_x(const KeptFeature *base, const KeptFeature *side) {
    return has_axis(base) && has_axis(side) && side->scan == base->scan &&
           vec3d_length(vec3d_cross(base->feature.axis, side->feature.axis)) >= LEAST_SINE;
}

void draw_square_button(Gui *gui, Rect *column) {
    const KeptFeature *first = measurements_feature(gui->state->measurements, gui->measure.picked[0]);
    const KeptFeature *second = measurements_feature(gui->state->measurements, gui->measure.picked[1]);
    const KeptFeature *base = has_axis(first) ? first : has_axis(second) ? second : NULL;
    const KeptFeature *side = fixes_x(base, second) ? second : NULL;
    const Phrase text = side ? phrase("Square to %s and %s", name_feature(base).text, name_feature(side).text)
                        : base ? phrase("Square to %s", name_feature(base).text)
                               : phrase("Square to a plane or an axis");
    cut_top(column, GAP);
    Rect row = cut_top(column, ROW_HEIGHT);
    ui_begin_disabled(!base);
    if (shared_button(
            &row, 1, text.text,
            "Moves the scan, so that the first picked feature gives z and the second x. A first plane "
            "comes to lie at z = 0.") &&
        base) {
        studio_move(gui->studio, ONE_SCAN(base->scan),
                    part_from_world(&base->feature, side ? &side->feature : NULL));
        view_turn_to(&gui->viewport.camera, VIEW_OBLIQUE);
        gui->viewport.fits_when_done = true;
    }
    ui_end_disabled();
}
