#include "scanner/turntable/board_track.h"

#include "base/optics.h"
#include "base/quaternion.h"
#include "pointcloud/align/align.h"

#include <stdlib.h>

/* Between the two rays to a point, in pitches of the board. A wrong numbering gives more than one. */
static const double MOST_GAP = 0.2;

static Vec3d ray_to(const Optics *optics, Spot spot) {
    const Vec2 ideal = optics_unproject(optics, vec2((float)spot.x, (float)spot.y));
    return vec3d_normalized(vec3d(ideal.x, ideal.y, 1.0));
}

/* With the second lens's points renumbered. Returns the mean gap between the rays; NaN if most are missing.
 */
static double triangulate(const Rig *rig, const Board *board, const Sighting *sightings, int quarter_turns,
                          Vec3d *points) {
    const Optics first = optics_from_lens(&rig->first, sightings[0].width, sightings[0].height);
    const Optics second = optics_from_lens(&rig->second, sightings[1].width, sightings[1].height);
    const Pose first_from_second = pose_inverse(rig->second_from_first);
    const Vec3d base = first_from_second.translation;
    double gaps = 0.0;
    int found = 0;
    for (int i = 0; i < board_point_count(board); i++) {
        const Spot partner = sightings[1].points[board_turned_point(board, i, quarter_turns)];
        const Vec3d a = ray_to(&first, sightings[0].points[i]);
        const Vec3d b = mat3d_apply(first_from_second.rotation, ray_to(&second, partner));
        const Vec3d across = vec3d_cross(a, b);
        const double sine_squared = vec3d_dot(across, across);
        const Vec3d on_a = vec3d_scale(a, vec3d_dot(vec3d_cross(base, b), across) / sine_squared);
        const Vec3d on_b =
            vec3d_add(base, vec3d_scale(b, vec3d_dot(vec3d_cross(base, a), across) / sine_squared));
        points[i] = vec3d_scale(vec3d_add(on_a, on_b), 0.5);
        if (!isnan(points[i].x)) {
            gaps += vec3d_length(vec3d_sub(on_a, on_b));
            found++;
        }
    }
    return 2 * found > board_point_count(board) ? gaps / found : NAN;
}

static bool locate(const Rig *rig, const Board *board, const Sighting *sightings, Vec3d *points) {
    int best = 0;
    double least_gap = INFINITY;
    for (int turns = 0; turns < QUARTER_TURNS; turns++) {
        const double gap =
            board_is_symmetric(board, turns) ? triangulate(rig, board, sightings, turns, points) : NAN;
        if (gap < least_gap) {
            least_gap = gap;
            best = turns;
        }
    }
    return triangulate(rig, board, sightings, best, points) < MOST_GAP * board->pitch_mm;
}

/* `room` holds twice the board's points. */
static bool fit_step(const Board *board, const Vec3d *before, const Vec3d *now, int quarter_turns,
                     Vec3d *room, Pose *step) {
    const int count = board_point_count(board);
    int pairs = 0;
    for (int i = 0; i < count; i++) {
        room[pairs] = now[board_turned_point(board, i, quarter_turns)];
        room[count + pairs] = before[i];
        pairs += !isnan(room[pairs].x + before[i].x);
    }
    return align_picked_points(room, room + count, pairs, step, &(Error){0});
}

/* Gives `points` the numbering that takes a turn most like the expected one from the stop before. */
static bool follow(const Board *board, const Vec3d *before, double expected_degrees, Vec3d *points,
                   Vec3d *room, Pose *step) {
    int best = -1;
    double least_miss = INFINITY;
    for (int turns = 0; turns < QUARTER_TURNS; turns++) {
        Pose candidate;
        if (board_is_symmetric(board, turns) && fit_step(board, before, points, turns, room, &candidate)) {
            const double miss =
                fabs(vec3d_length(mat3d_axis_angle(candidate.rotation)) * 180.0 / PI - expected_degrees);
            if (miss < least_miss) {
                least_miss = miss;
                best = turns;
                *step = candidate;
            }
        }
    }
    memcpy(room, points, (size_t)board_point_count(board) * sizeof *room);
    for (int i = 0; best > 0 && i < board_point_count(board); i++) {
        points[i] = room[board_turned_point(board, i, best)];
    }
    return best >= 0;
}

/* One step is at most MAX_AXIS_STEP_DEGREES, so the least turn is right even if the drive's scale is not.
 * Only across stops that were passed over does the commanded angle have to help. */
static double expected_turn(const AxisStop *stops, int before, int now) {
    const double commanded = stops[now].commanded_degrees - stops[before].commanded_degrees;
    return now - before > 1 && !isnan(commanded) ? fabs(remainder(commanded, 360.0)) : 0.0;
}

bool board_track(const Rig *rig, const Board *board, const AxisStop *stops, const bool *is_left_out,
                 int count, BoardTrack *track, Warnings *warnings, Error *error) {
    *track = (BoardTrack){.point_count = board_point_count(board)};
    track->points = calloc((size_t)(count + 2) * (size_t)track->point_count, sizeof *track->points);
    if (!track->points) {
        return FAIL_MEMORY(error);
    }
    for (int stop = 0; stop < count; stop++) {
        const Sighting *sightings = stops[stop].sightings;
        const int at = track->count;
        Vec3d *points = track_points(track, at);
        if (is_left_out[stop]) {
            continue;
        }
        if (!sightings[0].points || !sightings[1].points) {
            warnings_add(warnings, "stop %d is left out: the whole board was not found", stop + 1);
        } else if (!locate(rig, board, sightings, points) ||
                   (at > 0 && !follow(board, track_points(track, at - 1),
                                      expected_turn(stops, track->stops[at - 1], stop), points,
                                      track_points(track, count), &track->steps[at]))) {
            warnings_add(
                warnings,
                "stop %d is left out: the lenses disagree on the board; check the scanner's calibration",
                stop + 1);
        } else {
            track->stops[track->count++] = stop;
        }
    }
    return true;
}
