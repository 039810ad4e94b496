/* The shared library's scanners and reconstructors, through nonius.h. */
#include "tests/support/library.h"
#include "tests/support/live.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    ROW_PADDING = 7
};

static NoniusScanner *open_scanner(NoniusContext *context, const ScannerSetup *setup) {
    const Path path = test_path("扫描仪.yaml");
    Error error;
    assert_succeeds(setup_write(path.text, setup, &error), error);
    NoniusScanner *scanner;
    assert_ok(nonius_scanner_create(context, path.text, &scanner));
    return scanner;
}

static void assert_same_points(const NoniusCloud *cloud, const NoniusCloud *other) {
    const uint32_t count = library_info(cloud).point_count;
    assert_int_equal(library_info(other).point_count, count);
    assert_memory_equal(library_column(cloud, "position"), library_column(other, "position"),
                        count * sizeof(Vec3));
}

/* From a buffer with padded rows, which is spoilt at once. */
static NoniusStatus set_frame(NoniusReconstructor *reconstructor, uint32_t camera, uint32_t frame,
                              const Image *source) {
    const size_t row_bytes = source->width + ROW_PADDING;
    CHECK(source->height > 0, "the frame is empty");
    uint8_t *pixels = calloc(source->height, row_bytes);
    for (size_t row = 0; row < source->height; row++) {
        memcpy(pixels + row * row_bytes, (uint8_t *)source->pixels + row * source->width, source->width);
    }
    const NoniusImage image = {sizeof image,   NONIUS_PIXEL_MONO8, source->width,
                               source->height, row_bytes,          pixels};
    const NoniusStatus status = nonius_reconstructor_set_frame(reconstructor, camera, frame, &image);
    free(pixels);
    return status;
}

static void set_frames(NoniusReconstructor *reconstructor, const Capture *capture, uint32_t lost_rows) {
    for (uint32_t frame = capture_frame_count(capture); frame-- > 0;) {
        for (int camera = 0; camera < capture->camera_count; camera++) {
            Image image = capture->frames[camera][frame].image;
            image.height -= lost_rows;
            assert_ok(set_frame(reconstructor, (uint32_t)camera, frame, &image));
        }
    }
}

static void check_mistakes(NoniusReconstructor *reconstructor, const Capture *capture) {
    const NoniusStatus usage = NONIUS_ERROR_USAGE;
    NoniusCloud *cloud;
    Image image = capture->frames[0][0].image;
    assert_refused(nonius_reconstruct(reconstructor, WORDS("-o", "a.ply"), &cloud), usage, "no input, -o");
    assert_refused(set_frame(reconstructor, 2, 0, &image), usage, "no frame 0 of camera 2");
    const NoniusImage narrow = {sizeof narrow, NONIUS_PIXEL_RGB16, 10, 10, 59, image.pixels};
    assert_refused(nonius_reconstructor_set_frame(reconstructor, 0, 0, &narrow), usage, "a row take 60");
    assert_ok(set_frame(reconstructor, 0, 0, &image));
    assert_refused(nonius_reconstruct(reconstructor, NULL, &cloud), usage,
                   "frame 1 of camera 0 has not been set");
    set_frames(reconstructor, capture, 8);
    assert_refused(nonius_reconstruct(reconstructor, NULL, &cloud), NONIUS_ERROR_FAILED,
                   "rig.yaml is a calibration for an image size of");
    set_frames(reconstructor, capture, 0);
    image.height--;
    assert_ok(set_frame(reconstructor, 1, 3, &image));
    assert_refused(nonius_reconstruct(reconstructor, NULL, &cloud), usage, "frame 3 of camera 1 is");
}

static void a_scan_its_capture_and_its_frames_in_memory_give_one_cloud(void **state) {
    NoniusContext *context = library_context(state);
    const ScannerSetup setup = live_setup(2);
    NoniusScanner *scanner = open_scanner(context, &setup);
    const Path folder = test_path("capture");
    assert_refused(nonius_scanner_save_capture(scanner, folder.text), NONIUS_ERROR_USAGE, "no whole scan");
    assert_ok(nonius_scanner_set_exposures(scanner, (double[]){5.0, 16.5}, 2));
    NoniusCloud *scanned;
    assert_ok(nonius_scan(scanner, WORDS("--smooth", "0.5"), &scanned));
    assert_between(library_info(scanned).point_count, 20000, 32000);
    assert_int_equal(library_reported(context, "points"), library_info(scanned).point_count);
    assert_int_equal(library_reported(context, "frames"), 24);
    assert_ok(nonius_scanner_save_capture(scanner, folder.text));
    nonius_scanner_destroy(scanner);

    NoniusCloud *cloud;
    assert_ok(nonius_run(context, WORDS("reconstruct", folder.text, "--smooth", "0.5"), NULL, 0, &cloud));
    assert_same_points(scanned, cloud);
    nonius_cloud_destroy(cloud);

    Capture capture;
    Error error;
    assert_succeeds(capture_read(folder.text, NULL, &capture, NULL, &error), error);
    file_remove_tree(path_join(folder.text, "left").text);
    NoniusReconstructor *reconstructor;
    assert_ok(nonius_reconstructor_create(context, folder.text, NULL, &reconstructor));
    NoniusReconstructorInfo info = {.struct_size = sizeof info};
    assert_ok(nonius_reconstructor_get_info(reconstructor, &info));
    assert_int_equal(info.camera_count, 2);
    assert_int_equal(info.frame_count, 24);
    set_frames(reconstructor, &capture, 0);
    assert_ok(nonius_reconstruct(reconstructor, WORDS("--organized"), &cloud));
    assert_int_equal(library_info(cloud).width, setup.simulated.width);
    assert_non_null(library_column(cloud, "reason"));
    nonius_cloud_destroy(cloud);
    assert_ok(nonius_reconstruct(reconstructor, WORDS("--smooth", "0.5"), &cloud));
    assert_same_points(scanned, cloud);
    nonius_cloud_destroy(cloud);

    check_mistakes(reconstructor, &capture);
    set_frames(reconstructor, &capture, 0);
    assert_ok(nonius_reconstruct(reconstructor, WORDS("--smooth", "0.5"), &cloud));
    assert_same_points(scanned, cloud);
    capture_free(&capture);
    nonius_reconstructor_destroy(reconstructor);
    nonius_cloud_destroy(cloud);
    nonius_cloud_destroy(scanned);
    nonius_context_destroy(context);
}

typedef struct {
    NoniusContext *context;
    atomic_bool is_over;
} Canceller;

static void *keep_cancelling(void *untyped) {
    Canceller *canceller = untyped;
    while (!atomic_load(&canceller->is_over)) {
        nonius_context_cancel(canceller->context);
        usleep(100);
    }
    return NULL;
}

static void a_cancelled_scan_leaves_the_scanner_usable(void **state) {
    NoniusContext *context = library_context(state);
    const ScannerSetup setup = live_setup(1);
    NoniusScanner *scanner = open_scanner(context, &setup);
    Canceller canceller = {.context = context};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_cancelling, &canceller), 0);
    NoniusStatus status = NONIUS_OK;
    NoniusCloud *cloud = NULL;
    for (int i = 0; i < 1000 && status == NONIUS_OK; i++) {
        nonius_cloud_destroy(cloud);
        status = nonius_scan(scanner, NULL, &cloud);
    }
    atomic_store(&canceller.is_over, true);
    pthread_join(thread, NULL);
    assert_int_equal(status, NONIUS_ERROR_CANCELLED);
    assert_null(cloud);

    nonius_context_cancel(context); /* Between calls it does nothing. */
    assert_ok(nonius_scan(scanner, NULL, &cloud));
    assert_between(library_info(cloud).point_count, 20000, 40000);
    assert_ok(nonius_scan(scanner, NULL, NULL));
    assert_ok(nonius_scanner_save_capture(scanner, test_path("frames").text));
    nonius_cloud_destroy(cloud);
    nonius_scanner_destroy(scanner);
    nonius_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(a_scan_its_capture_and_its_frames_in_memory_give_one_cloud),
        ON_BOTH_DEVICES(a_cancelled_scan_leaves_the_scanner_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
