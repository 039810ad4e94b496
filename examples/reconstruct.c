/* Makes a cloud of frames that your own code has taken. A file of 8-bit frames stands in for the cameras: all
 * those of the first, back to back, and then the second's.
 *
 *   reconstruct capture.yaml 1280 1024 frames.raw part.ply
 */
#include <nonius.h>
#include <stdio.h>
#include <stdlib.h>

static int succeeded(NoniusStatus status) {
    if (status != NONIUS_OK) {
        fprintf(stderr, "reconstruct: %s\n", nonius_last_error());
    }
    return status == NONIUS_OK;
}

static int set_frames(NoniusReconstructor *reconstructor, uint32_t width, uint32_t height, FILE *cameras) {
    const size_t bytes = (size_t)width * height;
    void *pixels = malloc(bytes);
    const NoniusImage image = {.struct_size = sizeof image,
                               .format = NONIUS_PIXEL_MONO8,
                               .width = width,
                               .height = height,
                               .pixels = pixels};
    NoniusReconstructorInfo info = {.struct_size = sizeof info};
    int is_done = succeeded(nonius_reconstructor_get_info(reconstructor, &info));
    for (uint32_t camera = 0; is_done && camera < info.camera_count; camera++) {
        for (uint32_t frame = 0; is_done && frame < info.frame_count; frame++) {
            if (pixels && fread(pixels, 1, bytes, cameras) == bytes) {
                is_done = succeeded(nonius_reconstructor_set_frame(reconstructor, camera, frame, &image));
            } else {
                fputs("reconstruct: cannot read the next frame\n", stderr);
                is_done = 0;
            }
        }
    }
    free(pixels);
    return is_done;
}

int main(int count, char **arguments) {
    if (count != 6) {
        fputs("Usage: reconstruct CAPTURE WIDTH HEIGHT FRAMES OUT\n", stderr);
        return 2;
    }
    FILE *cameras = fopen(arguments[4], "rb");
    if (!cameras) {
        perror(arguments[4]);
        return 1;
    }
    const uint32_t width = (uint32_t)atoi(arguments[2]);
    const uint32_t height = (uint32_t)atoi(arguments[3]);
    NoniusContext *context = NULL;
    NoniusReconstructor *reconstructor = NULL;
    NoniusCloud *cloud = NULL;

    int is_done = succeeded(nonius_context_create(NONIUS_DEVICE_AUTO, &context)) &&
                  succeeded(nonius_reconstructor_create(context, arguments[1], NULL, &reconstructor)) &&
                  set_frames(reconstructor, width, height, cameras) &&
                  succeeded(nonius_reconstruct(reconstructor, NULL, &cloud));
    if (is_done) {
        puts(nonius_context_report(context));
        is_done = succeeded(nonius_cloud_save(cloud, arguments[5]));
    }
    nonius_cloud_destroy(cloud);
    nonius_reconstructor_destroy(reconstructor);
    nonius_context_destroy(context);
    fclose(cameras);
    return !is_done;
}
