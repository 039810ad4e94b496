#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for unshare
#include "tests/support/fake_gige.h"

#include "tests/support/testing.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    SENSOR_HEIGHT_REGISTER = 0x118,
    SENSOR_WIDTH_REGISTER = 0x11C,
    FRAME_PERIOD_US_REGISTER = 0x138,
    PACKET_SIZE_REGISTER = 0xD04,
    HEARTBEAT_TIMEOUT_MS_REGISTER = 0x938,
};

typedef void Painter(void *buffer, void *context, uint32_t exposure_us, uint32_t gain, uint32_t format);

static struct {
    void *(*create)(const char *address, const char *serial);
    int (*is_running)(void *server);
    void *(*get_camera)(void *server);
    int (*write_register)(void *camera, uint32_t address, uint32_t value);
    void (*set_painter)(void *camera, Painter *painter, void *context);
    void *(*get_data)(void *buffer, size_t *size);
    int (*get_width)(void *buffer);
    int (*get_height)(void *buffer);
    void (*set)(void *object, const char *name, ...);
    void (*release)(void *object);
} aravis;

static bool is_isolated;

static bool raise_loopback(void) {
    struct ifreq first = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    struct ifreq second = {.ifr_name = "lo:2"};
    const struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK + 1)}};
    memcpy(&second.ifr_addr, &address, sizeof address);
    const int control = socket(AF_INET, SOCK_DGRAM, 0);
    const bool raised =
        ioctl(control, SIOCSIFFLAGS, &first) == 0 && ioctl(control, SIOCSIFADDR, &second) == 0;
    close(control);
    return raised;
}

/* Without its own id in the new user namespace, the process could create no file. */
static bool enter_as_user(void) {
    const unsigned ids[] = {getuid(), getgid()};
    static const char *const files[] = {"/proc/self/setgroups", "/proc/self/uid_map", "/proc/self/gid_map"};
    bool entered = unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0;
    for (int i = 0; entered && i < 3; i++) {
        FILE *file = fopen(files[i], "w");
        if (file) {
            (void)(i == 0 ? fputs("deny", file) : fprintf(file, "%u %u 1", ids[i - 1], ids[i - 1]));
        }
        entered = file && fclose(file) == 0;
    }
    return entered;
}

void fake_gige_isolate(void) {
    is_isolated = (unshare(CLONE_NEWNET) == 0 || enter_as_user()) && raise_loopback();
    test_set_environment("GENICAM_GENTL64_PATH", NULL);
}

void fake_gige_require(void) {
    if (!is_isolated) {
        test_skip("no network namespace can be made here");
    }
    /* The fakes send faster than any cable. Only a packet socket's ring holds that on a busy machine. */
    const int ring = socket(AF_PACKET, SOCK_RAW, 0);
    if (ring < 0) {
        test_skip("there are no packet sockets here");
    }
    close(ring);
    void *library = platform_load_library("libaravis-0.8.so.0");
    if (!library) {
        test_skip("Aravis is not installed");
    }
    *(void **)&aravis.create = platform_find_symbol(library, "arv_gv_fake_camera_new");
    *(void **)&aravis.is_running = platform_find_symbol(library, "arv_gv_fake_camera_is_running");
    *(void **)&aravis.get_camera = platform_find_symbol(library, "arv_gv_fake_camera_get_fake_camera");
    *(void **)&aravis.write_register = platform_find_symbol(library, "arv_fake_camera_write_register");
    *(void **)&aravis.set_painter = platform_find_symbol(library, "arv_fake_camera_set_fill_pattern");
    *(void **)&aravis.get_data = platform_find_symbol(library, "arv_buffer_get_data");
    *(void **)&aravis.get_width = platform_find_symbol(library, "arv_buffer_get_image_width");
    *(void **)&aravis.get_height = platform_find_symbol(library, "arv_buffer_get_image_height");
    *(void **)&aravis.set = platform_find_symbol(library, "g_object_set");
    *(void **)&aravis.release = platform_find_symbol(library, "g_object_unref");
}

static void paint(void *buffer, void *context, uint32_t exposure_us, uint32_t gain, uint32_t format) {
    (void)exposure_us, (void)gain, (void)format;
    FakeGige *camera = context;
    const uint32_t index = camera->sent;
    const Image *frame = &camera->frames[index % camera->frame_count];
    const size_t size = (size_t)aravis.get_width(buffer) * (size_t)aravis.get_height(buffer);
    memcpy(aravis.get_data(buffer, NULL), frame->pixels, MIN(size, image_bytes(frame)));
    const uint32_t since = index - camera->first_lossy;
    const bool is_lossy =
        since % camera->frame_count == 0 && since / camera->frame_count < camera->lossy_frames;
    aravis.set(camera->server, "gvsp-lost-ratio", is_lossy ? 0.1 : 0.0, NULL);
    camera->sent++; /* Last, so that whoever reads it may then change the frames. */
}

void fake_gige_start(FakeGige *camera) {
    fake_gige_require();
    const bool is_first = camera->number == 1;
    camera->sent = 0;
    camera->server = aravis.create(is_first ? "127.0.0.1" : "127.0.0.2", is_first ? "FAKE1" : "FAKE2");
    CHECK(aravis.is_running(camera->server), "fake camera %d does not start", camera->number);
    void *inside = aravis.get_camera(camera->server);
    aravis.write_register(inside, SENSOR_WIDTH_REGISTER, camera->frames->width);
    aravis.write_register(inside, SENSOR_HEIGHT_REGISTER, camera->frames->height);
    aravis.write_register(inside, FRAME_PERIOD_US_REGISTER, 5000);
    aravis.write_register(inside, PACKET_SIZE_REGISTER, 9000);
    aravis.write_register(inside, HEARTBEAT_TIMEOUT_MS_REGISTER, 60000);
    aravis.set_painter(inside, paint, camera);
}

void fake_gige_stop(FakeGige *camera) {
    if (camera->server) {
        aravis.release(camera->server);
        camera->server = NULL;
    }
}
