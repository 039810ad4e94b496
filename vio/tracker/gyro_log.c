#include "vio/tracker/gyro_log.h"

static const int64_t MAX_CARRIED_NS = 100000000;

bool gyro_log_add(GyroLog *log, const ImuSample *sample) {
    if (log->count > 0 && sample->time_ns <= log->readings[(log->count - 1) % GYRO_LOG_CAPACITY].time_ns) {
        return false;
    }
    log->readings[log->count % GYRO_LOG_CAPACITY].time_ns = sample->time_ns;
    log->readings[log->count % GYRO_LOG_CAPACITY].rad_s = sample->gyro_rad_s;
    log->count++;
    return true;
}

Mat3d gyro_log_turn(const GyroLog *log, int64_t earlier_ns, int64_t later_ns, Vec3d bias_rad_s) {
    Mat3d turn = mat3d_identity();
    const uint64_t oldest = log->count - MIN(log->count, GYRO_LOG_CAPACITY);
    /* Each reading's interval reaches to the next one's time, and they are taken from the newest back. */
    for (uint64_t next = log->count; next > oldest; next--) {
        const bool is_newest = next == log->count;
        const uint64_t first = (next - 1) % GYRO_LOG_CAPACITY;
        const uint64_t second = is_newest ? first : next % GYRO_LOG_CAPACITY;
        const int64_t begin_ns = log->readings[first].time_ns;
        const int64_t end_ns = log->readings[second].time_ns + (is_newest ? MAX_CARRIED_NS : 0);
        const int64_t shared_ns = MIN(end_ns, later_ns) - MAX(begin_ns, earlier_ns);
        if (shared_ns > 0) {
            const Vec3d mean =
                vec3d_scale(vec3d_add(log->readings[first].rad_s, log->readings[second].rad_s), 0.5);
            const Vec3d back = vec3d_scale(vec3d_sub(mean, bias_rad_s), -1e-9 * (double)shared_ns);
            turn = mat3d_multiply(turn, mat3d_rotation(back));
        }
        if (begin_ns <= earlier_ns) {
            break;
        }
    }
    return turn;
}
