#include "tests/support/testing.h"

#include "app/cli/cli.h"

static struct {
    Device *cpu;
    Device *gpu;
    Path folder;
    Bytes out;
    Bytes messages;
    cJSON *json;
} shared;

__attribute__((constructor)) static void choose_cases(void) {
    cmocka_set_test_filter(getenv("NONIUS_TEST_CASES"));
}

static void forget_run(void) {
    free(shared.out.data);
    free(shared.messages.data);
    cJSON_Delete(shared.json);
    shared.out = shared.messages = (Bytes){0};
    shared.json = NULL;
}

static void clean_up(void) {
    device_close(shared.cpu);
    device_close(shared.gpu);
    forget_run();
    if (shared.folder.text[0]) {
        file_remove_tree(shared.folder.text);
    }
}

static void clean_up_at_exit(void) {
    static bool registered;
    if (!registered) {
        registered = atexit(clean_up) == 0;
    }
}

void test_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _fail(file, line);
    abort();
}

void test_skip(const char *reason) {
    print_message("Skipped: %s\n", reason);
    skip();
    abort();
}

void test_skip_if_sanitised(void) {
#ifdef IS_INSTRUMENTED
    test_skip("too slow under the sanitisers");
#endif
}

void check_between(const char *file, int line, const char *name, double value, double low, double high) {
    if (!(value >= low && value <= high)) {
        test_fail(file, line, "%s is %.9g, outside %.9g to %.9g", name, value, low, high);
    }
}

Device *test_cpu(void) {
    Error error;
    if (!shared.cpu) {
        shared.cpu = device_open(DEVICE_CPU, &error);
        assert_succeeds(shared.cpu, error);
        clean_up_at_exit();
    }
    return shared.cpu;
}

Device *test_gpu(void) {
    Error error;
    if (!shared.gpu) {
        shared.gpu = device_open(DEVICE_CUDA, &error);
        clean_up_at_exit();
    }
    if (!shared.gpu) {
        CHECK(!getenv("NONIUS_REQUIRE_GPU"), "%s", error.message);
        test_skip("no GPU");
    }
    return shared.gpu;
}

Device *test_device(void **state) {
    if (!*state && getenv("NONIUS_ONLY_GPU")) {
        test_skip("NONIUS_ONLY_GPU is set");
    }
    return *state ? test_gpu() : test_cpu();
}

Path test_data(const char *relative) {
    const char *folder = getenv("NONIUS_DATA");
    const Path path = path_join(folder ? folder : "../shared/data", relative);
    if (platform_file_status(path.text).kind == FILE_MISSING) {
        CHECK(!getenv("CI"), "%s is missing", path.text);
        test_skip("no real data; NONIUS_DATA names its folder");
    }
    return path;
}

Path test_path(const char *name) {
    if (!shared.folder.text[0]) {
        const char *temporary = getenv("TEMP") ? getenv("TEMP") : "/tmp";
        shared.folder = path_aside(path_join(temporary, "test").text);
        file_remove_tree(shared.folder.text);
        CHECK(platform_create_folder(shared.folder.text), "cannot create %s", shared.folder.text);
        clean_up_at_exit();
    }
    return path_join(shared.folder.text, name);
}

Path test_source(const char *relative) {
    const char *copy = getenv("NONIUS_TESTS");
    return path_join(copy ? copy : TESTS_FOLDER, relative);
}

Path test_write(const char *name, const void *data, size_t size) {
    Error error;
    const Path path = test_path(name);
    assert_succeeds(file_write(path.text, data, size, &error), error);
    return path;
}

Path test_write_text(const char *name, const char *text) {
    return test_write(name, text, strlen(text));
}

void test_set_environment(const char *name, const char *value) {
#ifdef _WIN32
    _putenv_s(name, value ? value : "");
#else
    value ? setenv(name, value, 1) : unsetenv(name);
#endif
}

Run test_run(const char *const *words) {
    int count = 0;
    while (words[count]) {
        count++;
    }
    const Path out_path = test_path("standard-output");
    const Path messages_path = test_path("standard-error");
    FILE *out = platform_open(out_path.text, "wb");
    FILE *messages = platform_open(messages_path.text, "wb");
    CHECK(out && messages, "cannot write in %s", shared.folder.text);
    const int status = cli_run(count, words, out, messages);
    fclose(out);
    fclose(messages);

    Error error;
    forget_run();
    assert_succeeds(file_read(out_path.text, UINT32_MAX, &shared.out, &error), error);
    assert_succeeds(file_read(messages_path.text, UINT32_MAX, &shared.messages, &error), error);
    shared.json = cJSON_ParseWithOpts((const char *)shared.out.data, NULL, true);
    return (Run){status, (const char *)shared.out.data, (const char *)shared.messages.data, shared.json};
}

const cJSON *json_at(const cJSON *json, const char *path) {
    for (const char *rest = path; *rest; rest += *rest == '/') {
        char key[128];
        rest += snprintf(key, sizeof key, "%.*s", (int)strcspn(rest, "/"), rest);
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, key);
        CHECK(json, "the JSON has no %s", path);
    }
    return json;
}

double json_number(const cJSON *json, const char *path) {
    return cJSON_GetNumberValue(json_at(json, path));
}
