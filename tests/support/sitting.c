#include "tests/support/sitting.h"

#include "app/profile.h"
#include "base/names.h"
#include "tests/support/fake_gpu.h"
#include "tests/support/scenes.h"

#include <time.h>

#ifdef __SANITIZE_THREAD__
static const double PATIENCE_MS = 480e3;
#else
static const double PATIENCE_MS = 120e3;
#endif

static Studio *studio;
static uint64_t errors_seen;

SourceSettings small_source(void) {
    SourceSettings source = DEFAULT_SOURCE;
    source.scene = SCENE_SPHERES;
    source.size = (Size){SITTING_WIDTH, SITTING_HEIGHT};
    snprintf(source.patterns, sizeof source.patterns, "1/4/16:4");
    return source;
}

Studio *sitting_open_with(const char *home, StudioOptions options) {
    sitting_close();
    const Path folder = test_path(home);
    const SourceSettings source = small_source();
    options.home = folder.text;
    options.source = options.source ? options.source : &source;
    options.device = options.device == CHOOSE_AUTO ? CHOOSE_CPU : options.device;
    Error error;
    studio = studio_open(&options, &error);
    assert_succeeds(studio, error);
    errors_seen = 0;
    return studio;
}

Studio *sitting_open(const char *home) {
    return sitting_open_with(home, (StudioOptions){0});
}

void sitting_close(void) {
    studio_close(studio);
    studio = NULL;
}

int sitting_teardown(void **state) {
    if (studio) {
        studio_new_project(studio);
    }
    sitting_close();
    return fake_gpu_teardown(state);
}

StudioOptions sitting_choice(void **state) {
    return (StudioOptions){.device = device_is_cuda(test_device(state)) ? CHOOSE_CUDA : CHOOSE_CPU};
}

static const char *last_error(const StudioState *state) {
    for (int i = state->message_count - 1; i >= 0; i--) {
        if (state->messages[i].severity == SEVERITY_ERROR) {
            return state->messages[i].text;
        }
    }
    return "";
}

const StudioState *settled(void) {
    const StudioState *state = studio_wait(studio);
    CHECK(state->error_count == errors_seen, "%s", last_error(state));
    return state;
}

const StudioState *settled_with_error(const char *part) {
    const StudioState *state = studio_wait(studio);
    CHECK(state->error_count == ++errors_seen, "one error with \"%s\" was due; the last is \"%s\"", part,
          last_error(state));
    assert_contains(last_error(state), part);
    return state;
}

int count_messages(const StudioState *state, const char *part) {
    int count = 0;
    for (int i = 0; i < state->message_count; i++) {
        count += strstr(state->messages[i].text, part) != NULL;
    }
    return count;
}

void sleep_ms(double milliseconds) {
    const int64_t nanoseconds = (int64_t)(1e6 * milliseconds);
    nanosleep(&(struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)}, NULL);
}

const StudioState *await_state(bool (*holds)(const StudioState *state)) {
    const double start_ms = platform_clock_ms();
    for (;;) {
        const StudioState *state = studio_update(studio);
        if (holds(state)) {
            return state;
        }
        CHECK(platform_clock_ms() - start_ms < PATIENCE_MS, "it never came; the last error is \"%s\"",
              last_error(state));
        sleep_ms(1.0);
    }
}

void run_tool(ScanIds scans, const char *input, const char *output, const char *const *name_and_options) {
    const Operation *operation = operation_find(name_and_options[0]);
    CHECK(operation, "there is no operation %s", name_and_options[0]);
    Error error;
    Profile *profile = profile_create(&error);
    assert_succeeds(profile, error);
    for (const char *const *option = name_and_options + 1; *option; option += 2) {
        const Parameter *parameter = parameter_find(operation->parameters, option[0]);
        CHECK(parameter, "there is no option %s", option[0]);
        assert_succeeds(profile_set(profile, operation, parameter, option[1], &error), error);
    }
    studio_run_tool(studio, scans, operation, profile_settings(profile, operation), input, output);
    profile_free(profile);
}

void select_box(ScanIds scans, Vec2 low, Vec2 high, SelectMode mode) {
    const double matrix[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1};
    const Vec2 corners[] = {low, vec2(high.x, low.y), high, vec2(low.x, high.y)};
    studio_select_region(studio, scans, matrix, corners, COUNT_OF(corners), mode);
}

void select_label(uint32_t label, SelectMode mode) {
    const StudioScan *scan = &settled()->scans[0];
    Cloud cloud = scan_on_host(scan);
    const uint32_t *labels = cloud_column(&cloud, &LABEL_COLUMN);
    uint32_t index = 0;
    while (index < cloud.count && labels[index] != label) {
        index++;
    }
    cloud_free(&cloud);
    studio_select_cluster_at(studio, scan->id, index, mode);
}

Cloud scan_on_host(const StudioScan *scan) {
    CHECK(scan->cloud, "%s has no cloud", scan->name);
    /* The cloud's own Device is the worker's, so it is read through one of ours, as the viewer does. */
    Error error;
    Cloud view = *scan->cloud;
    view.device = device_open(device_info(view.device)->kind, &error);
    assert_succeeds(view.device, error);
    Cloud copy;
    const bool copied = cloud_copy(&copy, &view, test_cpu(), &error);
    device_close(view.device);
    assert_succeeds(copied, error);
    return copy;
}

uint64_t scan_fingerprint(const StudioScan *scan) {
    Cloud cloud = scan_on_host(scan);
    uint64_t sum = cloud.count;
    for (int i = 0; i < cloud.column_count; i++) {
        const size_t bytes = column_bytes(&cloud.columns[i].type);
        const uint8_t *data = cloud.columns[i].data;
        for (size_t at = 0; at < cloud.count * bytes; at++) {
            sum = sum * 1099511628211U + data[at];
        }
    }
    cloud_free(&cloud);
    return sum;
}

Cloud read_export(Path path) {
    return read_cloud(&path);
}

Path write_lattice(const char *name, uint32_t side, float x) {
    Cloud cloud;
    Error error;
    assert_succeeds(cloud_create(&cloud, test_cpu(), (uint64_t)side * side, &error), error);
    for (uint32_t i = 0; i < cloud.count; i++) {
        const uint32_t row = i / side;
        cloud_positions(&cloud)[i] = vec3(x + (float)(i % side), (float)row, 0.0f);
    }
    const Path path = test_path(name);
    assert_succeeds(cloud_write(path.text, &cloud, ENCODING_BINARY, NULL, &error), error);
    cloud_free(&cloud);
    return path;
}

bool same_file_content(Path first, Path second) {
    Bytes a;
    Bytes b;
    Error error;
    assert_succeeds(file_read(first.text, UINT32_MAX, &a, &error) &&
                        file_read(second.text, UINT32_MAX, &b, &error),
                    error);
    const bool is_same = a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
    free(a.data);
    free(b.data);
    return is_same;
}

size_t count_entries(Path folder) {
    Names names = {0};
    names_in_folder(folder.text, &names, &(Error){0});
    const size_t count = names.count;
    names_free(&names);
    return count;
}
