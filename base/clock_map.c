#include "base/clock_map.h"

#include "base/portable.h"

/* Several bursts of a USB adapter. The marks then cover half a minute, over which drift is steady. */
static const double SPAN_S = 0.125;
/* A microcontroller's own RC oscillator errs by up to this. */
static const double MAX_DRIFT = 0.03;
/* Over less time, the drift would be mostly jitter. */
static const double MIN_DRIFT_TIME_S = 0.3;
/* An arrival this far from the line means another clock: at once if it is early, and else if all are. */
static const int64_t LEAP_NS = 200000000;
static const int64_t PATIENCE_NS = 2000000000;
/* The share by which an interval may be stretched, to follow the line. */
static const double MAX_SLEW = 0.003;
/* Past this distance from the line, that would take too long. */
static const double MAX_SLEWED_NS = 2e7;

static double slope(ClockMark from, ClockMark to) {
    return (to.lag_s - from.lag_s) / (to.device_s - from.device_s);
}

/* Of the lines below all marks, the closest on average is the edge of their hull below their mean time. */
static void fit_line(ClockMap *map) {
    ClockMark hull[CLOCK_MARKS] = {map->marks[0]};
    uint32_t corners = 1;
    double mean_s = map->marks[0].device_s / map->mark_count;
    for (uint32_t i = 1; i < map->mark_count; i++) {
        const ClockMark mark = map->marks[i];
        while (corners > 1 && slope(hull[corners - 2], hull[corners - 1]) >= slope(hull[corners - 1], mark)) {
            corners--;
        }
        hull[corners++] = mark;
        mean_s += mark.device_s / map->mark_count;
    }
    map->drift = 0.0;
    if (hull[corners - 1].device_s - hull[0].device_s >= MIN_DRIFT_TIME_S) {
        uint32_t end = 1;
        while (end + 1 < corners && hull[end].device_s < mean_s) {
            end++;
        }
        map->drift = CLAMP(slope(hull[end - 1], hull[end]), -MAX_DRIFT, MAX_DRIFT);
    }
    map->lag_s = INFINITY;
    for (uint32_t i = 0; i < corners; i++) {
        map->lag_s = MIN(map->lag_s, hull[i].lag_s - map->drift * hull[i].device_s);
    }
}

static double device_seconds(const ClockMap *map, int64_t device_ns) {
    return 1e-9 * (double)(device_ns - map->device_origin_ns);
}

int64_t clock_map_apply(const ClockMap *map, int64_t device_ns) {
    const double lag_s = map->lag_s + map->drift * device_seconds(map, device_ns);
    return map->host_origin_ns + (device_ns - map->device_origin_ns) + llround(1e9 * lag_s);
}

static bool is_same_clock(ClockMap *map, int64_t device_ns, int64_t arrival_ns) {
    if (map->mark_count == 0 || device_seconds(map, device_ns) <= map->newest_s) {
        return false;
    }
    const int64_t delay_ns = arrival_ns - clock_map_apply(map, device_ns);
    map->prompt_ns = delay_ns < LEAP_NS ? arrival_ns : map->prompt_ns;
    return delay_ns > -LEAP_NS && arrival_ns - map->prompt_ns < PATIENCE_NS;
}

void clock_map_add(ClockMap *map, int64_t device_ns, int64_t arrival_ns) {
    if (!is_same_clock(map, device_ns, arrival_ns)) {
        map->device_origin_ns = device_ns;
        map->host_origin_ns = map->prompt_ns = arrival_ns;
        map->mark_count = 0;
    }
    map->newest_s = device_seconds(map, device_ns);
    const ClockMark mark = {map->newest_s, 1e-9 * (double)(arrival_ns - map->host_origin_ns) - map->newest_s};
    if (map->mark_count == 0 || mark.device_s - map->span_start_s >= SPAN_S) {
        if (map->mark_count == CLOCK_MARKS) {
            memmove(map->marks, map->marks + 1, --map->mark_count * sizeof mark);
        }
        map->span_start_s = mark.device_s;
        map->mark_count++;
    } else if (slope(map->marks[map->mark_count - 1], mark) >= map->drift) {
        return;
    }
    map->marks[map->mark_count - 1] = mark;
    fit_line(map);
}

int64_t clock_map_stamp(ClockMap *map, int64_t device_ns, int64_t arrival_ns) {
    clock_map_add(map, device_ns, arrival_ns);
    int64_t time_ns = clock_map_apply(map, device_ns);
    if (map->has_stamped) {
        const double interval_ns = (1.0 + map->drift) * (double)(device_ns - map->stamped_device_ns);
        const double miss_ns = (double)(time_ns - map->stamped_ns) - interval_ns;
        if (interval_ns > 0.0 && fabs(miss_ns) <= MAX_SLEWED_NS) {
            const double slew_ns = MAX_SLEW * interval_ns;
            time_ns = map->stamped_ns + llround(interval_ns + CLAMP(miss_ns, -slew_ns, slew_ns));
        }
        time_ns = MAX(time_ns, map->stamped_ns + 1);
    }
    map->has_stamped = true;
    map->stamped_device_ns = device_ns;
    map->stamped_ns = time_ns;
    return time_ns;
}
