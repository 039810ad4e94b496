/* A scanner that moves over a tilted plane while it shows its patterns. */
#include "pointcloud/select.h"
#include "scanner/moving/steady.h"
#include "scanner/simulator/simulator.h"
#include "tests/support/cloud_files.h"
#include "tests/support/testing.h"

typedef struct {
    Capture capture;
    Pose moved_from_still[MAX_FRAMES];
    Pose board_from_first;
} MovingScan;

typedef struct {
    double share, rms_mm;
} Outcome;

static void take_moving_scan(RigKind kind, uint32_t bits, MovingScan *scan) {
    Error error;
    SimulatorSettings settings = SIMULATOR_DEFAULTS;
    settings.rig = simulator_rig(kind, LAYOUT_SIDE_BY_SIDE, 131, 97);
    settings.scene = SCENE_PLANE;
    settings.bits = bits;
    settings.noise = 0.5f;
    Sequence sequence;
    assert_succeeds(sequence_from_text("24/20/17:4", AXIS_X, SIMULATOR_PROJECTOR_WIDTH,
                                       SIMULATOR_PROJECTOR_HEIGHT, &sequence, &error),
                    error);
    Simulator *simulator = simulator_open(test_cpu(), &settings, &sequence, &error);
    Truth truth;
    assert_succeeds(simulator && simulator_capture(simulator, 0, &scan->capture, &error) &&
                        simulator_truth(simulator, &truth, &error),
                    error);
    scan->board_from_first = pose_inverse(truth.figures.first_from_board);
    for (uint32_t frame = 0; frame < sequence.frame_count; frame++) {
        const double time = frame / 5.5 - 1.0;
        const Pose moved = {mat3d_rotation(vec3d(0.004 * time, -0.003 * time, 0.01 * time)),
                            {2.0 * time, sin(3.0 * time), 3.0 * time + 2.0 * time * time}};
        scan->moved_from_still[frame] = moved;
        assert_succeeds(
            simulator_move(simulator, pose_multiply(moved, truth.figures.first_from_board), &error) &&
                simulator_recapture_frame(simulator, 0, frame, &scan->capture, &error),
            error);
    }
    truth_free(&truth);
    simulator_close(simulator);
}

/* Also teaches `light`. `kept`, unless NULL, gets the cloud on the CPU. */
static Outcome reconstruct(Reconstructor *reconstructor, const MovingScan *scan, LightFan *light,
                           bool compensates, Cloud *kept) {
    static LitPoint points[SCAN_PROBES];
    const ScanSettings settings = SCAN_DEFAULTS;
    const ScanMotion motion = {scan->moved_from_still, SIMULATOR_DISTANCE_MM, light};
    Error error;
    Cloud cloud;
    reconstructor_put_capture(reconstructor, &scan->capture);
    assert_succeeds(compensates
                        ? reconstructor_run_steadied(reconstructor, &motion, &settings, &cloud, &error)
                        : reconstructor_run(reconstructor, &settings, &cloud, &error),
                    error);
    const uint32_t count = reconstructor_probe(reconstructor, &cloud, points);
    assert_succeeds(
        !kept || (cloud_drop_missing(&cloud, &error) && cloud_copy(kept, &cloud, test_cpu(), &error)), error);
    cloud_free(&cloud);
    light_fan_learn(light, points, count);
    double squares = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        squares += pow(pose_apply(scan->board_from_first, vec3_widen(points[i].point)).z, 2.0);
    }
    return (Outcome){(double)count / SCAN_PROBES, sqrt(squares / MAX(count, 1))};
}

static void check_rig(Device *device, RigKind kind, uint32_t bits) {
    static MovingScan scan;
    take_moving_scan(kind, bits, &scan);
    Cloud clouds[2];
    for (int i = 0; i < 2; i++) {
        Error error;
        Reconstructor *reconstructor =
            reconstructor_create(i == 0 ? device : test_cpu(), &scan.capture, &error);
        assert_succeeds(reconstructor, error);
        LightFan light = light_fan_start(&scan.capture.rig, &reconstructor->decoders[0].code);
        const Outcome plain = reconstruct(reconstructor, &scan, &light, false, NULL);
        assert_true(light.is_known);
        const Outcome steadied = reconstruct(reconstructor, &scan, &light, true, &clouds[i]);
        assert_between(plain.rms_mm, 2.0 * steadied.rms_mm, INFINITY);
        assert_between(steadied.share, 0.75, 1.0);
        assert_between(steadied.rms_mm, 0.0, 0.16);
        /* The frames are as they were. */
        assert_true(reconstruct(reconstructor, &scan, &light, false, NULL).rms_mm == plain.rms_mm);
        reconstructor_free(reconstructor);
    }
    assert_same_columns(&clouds[0], &clouds[1]);
    cloud_free(&clouds[0]);
    cloud_free(&clouds[1]);
    capture_free(&scan.capture);
}

static void a_stereo_rig_learns_its_projector_and_undoes_motion(void **state) {
    check_rig(test_device(state), RIG_STEREO, 8);
}

static void a_mono_rig_of_12_bits_undoes_motion(void **state) {
    check_rig(test_device(state), RIG_MONO, 12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_stereo_rig_learns_its_projector_and_undoes_motion),
        ON_BOTH_DEVICES(a_mono_rig_of_12_bits_undoes_motion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
