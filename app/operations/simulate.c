#include "app/job.h"
#include "app/pattern_settings.h"
#include "app/tracking/simulate_motion.h"
#include "base/output_folder.h"
#include "scanner/calibration/calibrator.h"
#include "scanner/calibration_file.h"
#include "scanner/capture/description.h"
#include "scanner/simulator/casting.h"
#include "scanner/simulator/simulator.h"
#include "scanner/simulator/truth_file.h"

#include <errno.h>
#include <strings.h>

typedef struct {
    const char *scene;
    RigKind rig;
    Layout layout;
    Size size;
    const char *patterns;
    const char *board;
    uint32_t poses;
    float ink;
    SimulatorSettings simulator;
    MotionSettings motion;
} SimulateSettings;

static const SimulateSettings defaults = {
    .scene = "part",
    .patterns = DEFAULT_PATTERNS,
    .poses = 12,
    .ink = 0.15f,
    .simulator = SIMULATOR_DEFAULTS,
    .motion = MOTION_DEFAULTS,
};

static const Size USUAL_SIZE = {1280, 1024};

static const char *const RIGS[] = {"stereo", "mono", NULL};
static const char *const LAYOUTS[] = {"side-by-side", "stacked", "converging", NULL};

#define EFFECT(member) FIELD(SimulateSettings, simulator.member)
#define MOTION(member) FIELD(SimulateSettings, motion.member)

static const Parameter parameters[] = {
    {"scene", FIELD(SimulateSettings, scene), .unit = "NAME|MESH",
     .help = "part, plane, spheres, ballbar, rods, casting, or a mesh file, which is stood on a table with z "
             "up."},
    {"keep-size", EFFECT(keep_size),
     .help = "Take the mesh as millimetres, rather than fit it into the view."},
    {"rotate", EFFECT(rotate_degrees), .unit = "X,Y,Z",
     .help =
         "Degrees to turn a part or mesh about the table's x, y and z, in that order; z is a turntable's."},
    {"tilt", EFFECT(tilt_degrees), .unit = "DEGREES", .max = 85,
     .help = "How far from straight above the scanner looks at that table."},
    {"no-table", EFFECT(no_table), .help = "Leave that table out, as if it were black."},
    {"position", EFFECT(bar_position), .unit = "N", .max = BAR_POSITIONS - 1,
     .help = "Where the ball bar lies: 0 across the middle, 1 to 4 along edges, 5 and 6 along diagonals."},
    {"board", FIELD(SimulateSettings, board), .unit = "KIND:COLSxROWS:MM",
     .help = "In place of a scene, views of a board for calibrate, such as chess:11x8:12."},
    {"poses", FIELD(SimulateSettings, poses), .unit = "N", .min = 1, .max = MAX_VIEWS,
     .help = "Of that board."},
    {"ink", FIELD(SimulateSettings, ink), .unit = "SHARE", .max = 1,
     .help = "The brightness of that board's ink, relative to its paper."},
    {"rig", FIELD(SimulateSettings, rig), .choices = RIGS,
     .help = "Two cameras with a projector between them, or a camera and a projector."},
    {"layout", FIELD(SimulateSettings, layout), .choices = LAYOUTS,
     .help = "Where the second camera, or a mono rig's projector, stands."},
    {"size", FIELD(SimulateSettings, size), .unit = "WxH", .min = 1, .max = MAX_IMAGE_SIDE,
     .help = "Of the frames: 1280x1024 unless given, or 752x480 with --motion. The field of view stays the "
             "same."},
    {"patterns", FIELD(SimulateSettings, patterns), .unit = "SET",
     .help =
         "Fringe counts and steps; or periods as in 28/26/24px:4, or Gray code as in gray6+32:4 and gray10."},
    {"amplitude", EFFECT(amplitude), .unit = "LEVELS", .max = 10000,
     .help = "Of fringes on a white surface, in grey levels of 8 bits."},
    {"ambient", EFFECT(ambient), .unit = "LEVELS", .max = 10000,
     .help = "A white surface's level in shadow."},
    {"even-shading", EFFECT(even_shading), .help = "Make every surface white and equally lit."},
    {"texture", EFFECT(texture), .unit = "SHARE", .max = 1,
     .help = "How much darker the board's dark squares are."},
    {"glare", EFFECT(glare), .unit = "TIMES", .max = 1000,
     .help = "The peak of highlights, relative to a white surface."},
    {"gamma", EFFECT(gamma), .unit = "POWER", .min = 0.1, .max = 10,
     .help = "The projector's non-linearity."},
    {"flicker", EFFECT(flicker), .unit = "SHARE", .max = 1,
     .help = "The standard deviation of the projector's brightness between frames."},
    {"projector-blur", EFFECT(projector_blur_px), .unit = "PX", .max = SIMULATOR_MAX_PROJECTOR_BLUR_PX,
     .help = "The projector's defocus, as a standard deviation in its pixels."},
    {"camera-blur", EFFECT(camera_blur_px), .unit = "PX", .max = SIMULATOR_MAX_CAMERA_BLUR_PX,
     .help = "The same for the cameras."},
    {"noise", EFFECT(noise), .unit = "LEVELS", .max = 255, .help = "The standard deviation of read noise."},
    {"shot-noise", EFFECT(shot_noise), .unit = "LEVELS", .max = 255,
     .help = "That of shot noise at level 255; it goes with the root of the level."},
    {"bits", EFFECT(bits), .unit = "N", .min = 8, .max = 16, .help = "Of the cameras' samples."},
    {"color", EFFECT(color), .help = "Use colour cameras."},
    {"seed", EFFECT(seed), .unit = "N", .max = UINT32_MAX, .help = "Of the noise and flicker."},
    {"motion", MOTION(route), .unit = "NAME|FILE",
     .help = "In place of a scan, a recording for track: handheld, still, start, stop, turn, or a file of "
             "poses."},
    {"seconds", MOTION(seconds), .unit = "S", .min = 0.1, .max = 86400,
     .help = "Of that motion: 10 unless given, or all of the file."},
    {"rate", MOTION(rate_hz), .unit = "HZ", .min = 1, .max = 500,
     .help = "The tracking camera's frames a second."},
    {"lens", MOTION(lens), .choices = TRACKING_LENS_NAMES,
     .help = "The tracking camera's: 90 or 130 degrees wide."},
    {"exposure-swing", MOTION(exposure_swing), .unit = "SHARE", .max = 0.9,
     .help = "How far its exposure drifts and jumps."},
    {"fringe-every", MOTION(fringe_every), .unit = "N", .max = UINT32_MAX,
     .help = "The projector lights one of its frames in this many; 0 for none."},
    {"stamp-delay", MOTION(stamp_delay_ms), .unit = "MS", .min = -100, .max = 100,
     .help = "How late its frames are stamped, which the recording does not tell."},
    {0},
};

/* SCENE_MESH for any other text than a scene's name. */
static SceneKind scene_named(const char *text) {
    SceneKind scene = 0;
    while (scene < SCENE_MESH && strcasecmp(text, SCENE_NAMES[scene]) != 0) {
        scene++;
    }
    return scene;
}

/* A mesh that needs no file. */
static bool is_casting(const SimulateSettings *settings) {
    return strcasecmp(settings->scene, "casting") == 0;
}

static bool read_patterns(const SimulateSettings *settings, Sequence *sequence, Error *error) {
    const Size projector = {SIMULATOR_PROJECTOR_WIDTH, SIMULATOR_PROJECTOR_HEIGHT};
    if (settings->board && settings->rig == RIG_STEREO) {
        *sequence = (Sequence){.projector_width = projector.width, .projector_height = projector.height};
        return sequence_add(sequence, (PatternGroup){.type = GROUP_WHITE}, error);
    }
    if (settings->board) {
        return patterns_for_calibration(settings->patterns, projector, sequence, error);
    }
    const Axis axis = settings->layout == LAYOUT_STACKED ? AXIS_Y : AXIS_X;
    return patterns_to_sequence(settings->patterns, axis, projector, sequence, error);
}

static bool check(const void *untyped, Error *error) {
    const SimulateSettings *settings = untyped;
    const bool is_mesh = scene_named(settings->scene) == SCENE_MESH;
    if (is_mesh && !is_casting(settings) && !strchr(path_name(settings->scene), '.')) {
        return FAIL_USAGE(
            error,
            "there is no scene \"%s\"; choose part, plane, spheres, ballbar, rods or casting, or give "
            "an STL, OBJ or PLY file",
            settings->scene);
    }
    if (!is_mesh && settings->simulator.keep_size) {
        return FAIL_USAGE(error, "--keep-size is for a mesh: add --scene FILE");
    }
    const SimulatorSettings *simulator = &settings->simulator;
    const bool is_posed = vec3d_length(simulator->rotate_degrees) > 0.0 || simulator->no_table ||
                          simulator->tilt_degrees != defaults.simulator.tilt_degrees;
    if (is_posed && (settings->board || !(is_mesh || scene_named(settings->scene) == SCENE_PART))) {
        return FAIL_USAGE(error, "--rotate, --tilt and --no-table are for the part, the casting or a mesh");
    }
    if (settings->simulator.bar_position > 0 && scene_named(settings->scene) != SCENE_BALLBAR) {
        return FAIL_USAGE(error, "--position is for the ball bar: add --scene ballbar");
    }
    Sequence sequence;
    Board board;
    if (settings->board && strcmp(settings->scene, defaults.scene) != 0) {
        return FAIL_USAGE(error, "--board takes the place of --scene, so give only one of them");
    }
    if (settings->motion.route && (settings->board || strcmp(settings->scene, defaults.scene) != 0)) {
        return FAIL_USAGE(error, "--motion has a room of its own, so leave out --scene and --board");
    }
    return motion_settings_check(&settings->motion, error) && read_patterns(settings, &sequence, error) &&
           (!settings->board || board_parse(settings->board, &board, error));
}

static bool read_mesh(Job *job, const char *path, Cloud *mesh, Error *error) {
    return job_read_cloud(job, path, mesh, error) &&
           (mesh->triangle_count > 0 ||
            FAIL(error, "%s has no triangles: give a mesh, not bare points", path));
}

static bool make_casting(Job *job, const char *folder, Cloud *mesh, Error *error) {
    return casting_create(mesh, job->cpu, error) &&
           cloud_write(path_join(folder, "casting.ply").text, mesh, ENCODING_BINARY, NULL, error);
}

static double expected_cpu_ms(const Rig *rig, const Sequence *sequence) {
    const double trace_ns = 300.0;
    const double frame_ns = 8.0;
    const double pixels = (double)rig->first.width * rig->first.height * (rig->kind == RIG_STEREO ? 2 : 1);
    return 1e-6 * pixels * (trace_ns + frame_ns * sequence->frame_count);
}

static void report_result(Job *job, const Capture *capture, const Truth *truth) {
    const uint32_t pixels = truth->width * truth->height;
    uint32_t visible = 0;
    for (uint32_t i = 0; i < pixels; i++) {
        visible += truth_has(&truth->pixels[i], TRUTH_VISIBLE);
    }
    const uint32_t frames = capture->sequence.frame_count;
    report_number(job->report, "frames", frames);
    report_number(job->report, "visible_points", visible);
    report_line(job->report, "%s: %d x %u frames of %ux%u, with %u visible points", job->request->output,
                capture->camera_count, frames, truth->width, truth->height, visible);
}

static bool scan_into(Job *job, const SimulatorSettings *settings, const Sequence *sequence,
                      const char *folder, Error *error) {
    Capture capture;
    Truth truth;
    device_stage(job->device, "simulate");
    if (!simulate(job->device, settings, sequence, &capture, &truth, error)) {
        return false;
    }
    device_stage(job->device, "write");
    const bool done = capture_write(folder, &capture, error) && truth_write(folder, &truth, job->cpu, error);
    if (done) {
        report_result(job, &capture, &truth);
    }
    capture_free(&capture);
    truth_free(&truth);
    return done;
}

static bool create_folder(const char *path, Error *error) {
    return platform_create_folder(path) || errno == EEXIST ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

/* A capture of its own for a camera and a projector; for two cameras, an image in the folder of each. */
static bool write_pose(const char *folder, uint32_t pose, const Capture *capture, Error *error) {
    char name[32];
    snprintf(name, sizeof name, capture->camera_count == 1 ? "pose%02u" : "%02u.png", pose + 1);
    if (capture->camera_count == 1) {
        const Path own = path_join(folder, name);
        return create_folder(own.text, error) && capture_write(own.text, capture, error);
    }
    bool written = true;
    for (int camera = 0; written && camera < MAX_CAMERAS; camera++) {
        const Path own = path_join(folder, description_camera_folder(camera, MAX_CAMERAS));
        written = create_folder(own.text, error) &&
                  image_write(path_join(own.text, name).text, &capture->frames[camera][0].image, error);
    }
    return written;
}

static bool pose_board_into(Job *job, const SimulateSettings *settings, SimulatorSettings simulator,
                            const Sequence *sequence, const char *folder, Error *error) {
    PrintedBoard print = {.ink = settings->ink};
    simulator.print = &print;
    device_stage(job->device, "simulate");
    bool done = board_parse(settings->board, &print.board, error);
    for (; done && print.pose < settings->poses; print.pose++) {
        Capture capture = {0};
        simulator.seed = settings->simulator.seed * MAX_VIEWS + print.pose;
        done = simulate(job->device, &simulator, sequence, &capture, NULL, error) &&
               write_pose(folder, print.pose, &capture, error);
        capture_free(&capture);
    }
    report_number(job->report, "frames", sequence->frame_count);
    report_number(job->report, "poses", settings->poses);
    report_line(job->report, "%s: %u poses of %s, and the true %s", job->request->output, settings->poses,
                settings->board, WRITTEN_RIG_NAME);
    return done && calibration_write(path_join(folder, WRITTEN_RIG_NAME).text, &simulator.rig, error);
}

static bool run(Job *job, const void *untyped, Error *error) {
    const SimulateSettings *settings = untyped;
    Cloud mesh = {0};
    SimulatorSettings simulator = settings->simulator;
    if (settings->motion.route) {
        return simulate_motion(job, &settings->motion, settings->size, simulator.noise, simulator.seed,
                               error);
    }
    const Size size = settings->size.width > 0 ? settings->size : USUAL_SIZE;
    simulator.rig = simulator_rig(settings->rig, settings->layout, size.width, size.height);
    simulator.scene = scene_named(settings->scene);
    simulator.mesh = &mesh;
    simulator.keep_size |= is_casting(settings);
    Sequence sequence;
    OutputFolder folder;
    if (!read_patterns(settings, &sequence, error) ||
        !output_folder_open(&folder, job->request->output, "simulate", error)) {
        return false;
    }
    const double scans = settings->board ? settings->poses : 1;
    const bool done =
        (simulator.scene != SCENE_MESH ||
         (is_casting(settings) ? make_casting(job, folder.aside.text, &mesh, error)
                               : read_mesh(job, settings->scene, &mesh, error))) &&
        job_choose_device(job, scans * expected_cpu_ms(&simulator.rig, &sequence), 0.0, error) &&
        (settings->board ? pose_board_into(job, settings, simulator, &sequence, folder.aside.text, error)
                         : scan_into(job, &simulator, &sequence, folder.aside.text, error));
    cloud_free(&mesh);
    return output_folder_close(&folder, done, error);
}

const Operation simulate_operation = {
    .name = "simulate",
    .topic = TOPIC_SCANNING,
    .summary = "Ray-trace a capture, with the truth about it.",
    .details =
        "Writes capture.yaml, rig.yaml and the frames; truth.pcd, the true point at each pixel of the "
        "first camera; and truth.json, the scene's exact figures. The casting's true mesh is "
        "casting.ply. With --board it writes the true "
        "rig.yaml, and for each pose an image in left and right, or a mono rig's capture. With --motion it "
        "writes a tracking camera's frames, an IMU's samples and the true path in EuRoC's layout.\n\n"
        "JSON: frames, per camera; visible_points, those that are lit and in every camera's sight; or "
        "with --board, poses; or with --motion, seconds.",
    .example = "simulate --scene spheres --rig mono --gamma 2.2 -o spheres",
    .output = OUTPUT_OWN,
    .output_name = "FOLDER",
    .parameters = parameters,
    DEFAULTS(defaults),
    .check = check,
    .run = run,
};
