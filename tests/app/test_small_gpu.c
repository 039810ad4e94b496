/* Commands on a GPU that is short of memory or of time give what the CPU gives. */
#include "tests/support/sitting.h"

enum {
    MAX_WORDS = 24
};

/* A word with a dot in front is a file in the scratch folder. Each command also gets an output. */
static const char *const INPUTS[] = {
    "simulate --size 200x160 -o .capture",
    "reconstruct .capture -o .part.ply",
    "transform .part.ply --rotate 0,0,5 -o .turned.ply",
    "mesh .part.ply -o .mesh.ply",
    "map .part.ply --resolution 10 -o .map.bt",
    "simulate --scene ballbar --size 320x256 -o .bar",
    "simulate --board chess:7x6:20 --poses 6 --size 320x256 -o .boards",
    "simulate --motion handheld --seconds 2 --size 376x240 -o .recording",
};

static const struct {
    const char *words;
    const char *extension; /* Of the file to compare; NULL if it is not the same from run to run. */
} COMMANDS[] = {
    {"simulate --size 160x128 -o .simulated", NULL},
    {"reconstruct .capture --smooth 2", "ply"},
    {"scan .setup.yaml", "ply"},
    {"tune .setup.yaml --measure exposures", NULL},
    {"calibrate --board chess:7x6:20 --images .boards/left --images .boards/right -o .rig.yaml", NULL},
    {"verify .bar --diameter 40", NULL},
    {"convert .part.ply", "pcd"},
    {"info .mesh.ply", NULL},
    {"render .mesh.ply .part.ply --size 160x120 -o .picture.png", NULL},
    {"cluster .part.ply --tolerance 4", "ply"},
    {"crop .part.ply --min 0,0,0", "ply"},
    {"downsample .part.ply --voxel 4", "ply"},
    {"features .part.ply --radius 6", "ply"},
    {"filter .part.ply --neighbors 12", "ply"},
    {"normals .part.ply --radius 5", "ply"},
    {"regions .part.ply", "ply"},
    {"search .part.ply --queries .turned.ply --radius 3 --list", NULL},
    {"segment .part.ply --model plane --threshold 1", "ply"},
    {"transform .part.ply --scale 2", "ply"},
    {"map .part.ply .turned.ply --resolution 10", "bt"},
    {"raycast .map.bt --rays .rays.csv", NULL},
    {"align .part.ply .turned.ply", "ply"},
    {"fuse .part.ply .part.ply", "ply"},
    {"mesh .part.ply --voxel 4 --watertight --triangles 20000", "ply"},
    {"compare .part.ply .mesh.ply --tolerance 1 --best-fit", "ply"},
    {"measure .mesh.ply --section x=0", "svg"},
    {"track .recording -o .path.tum", NULL},
};

static Run run_line(const char *line, const char *device, const char *output) {
    static Path words[MAX_WORDS];
    const char *list[MAX_WORDS + 5] = {0};
    int count = 0;
    for (const char *word = line; *word; word += strspn(word, " "), count++) {
        const size_t length = strcspn(word, " ");
        snprintf(words[count].text, sizeof words[count].text, "%.*s", (int)length, word);
        words[count] = word[0] == '.' ? test_path(words[count].text + 1) : words[count];
        list[count] = words[count].text;
        word += length;
    }
    const char *const rest[] = {"--device", device, output ? "-o" : NULL, output};
    memcpy(list + count, rest, sizeof rest);
    const Run run = test_run(list);
    CHECK(run.status == 0, "%s, on %s: %s", line, device, run.messages);
    return run;
}

static Path output_path(const char *name, const char *extension) {
    char file[32];
    snprintf(file, sizeof file, "%s.%s", name, extension ? extension : "");
    return test_path(file);
}

/* The cap grows until the command fits, so the card fills at another allocation each time. */
static void fill_at_every_stage(const char *line, const char *extension) {
    const Path expected = output_path("expected", extension);
    const Path found = output_path("found", extension);
    if (extension) {
        run_line(line, "cpu", expected.text);
    }
    for (uint64_t cap_kb = 100;; cap_kb *= 4) {
        char cap_mb[32];
        snprintf(cap_mb, sizeof cap_mb, "%.1f", (double)cap_kb / 1000.0);
        test_set_environment("NONIUS_GPU_MEMORY_MB", cap_mb);
        const bool fits =
            !strstr(run_line(line, "auto", extension ? found.text : NULL).messages, "out of memory");
        CHECK(!extension || same_file_content(found, expected), "%s differs with %s MB", line, cap_mb);
        if (fits) {
            return;
        }
        CHECK(cap_kb < 4000000, "%s does not fit in 4 GB", line);
    }
}

static void every_command_finishes_on_a_full_gpu(void **state) {
    (void)state;
    test_gpu();
    test_write_text("setup.yaml",
                    "cameras: [simulator:1, simulator:2]\nsimulator: {width: 160, height: 128}\n");
    test_write_text("rays.csv", "ox,oy,oz,dx,dy,dz,ignore_unknown,max_range\n0,0,0,0,0,1,1,-1\n");
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++) {
        run_line(INPUTS[i], "cuda", NULL);
    }
    test_set_environment("NONIUS_CUDA_START_MS", "0");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        print_message("%s\n", COMMANDS[i].words);
        fill_at_every_stage(COMMANDS[i].words, COMMANDS[i].extension);
    }
}

static void a_launch_in_many_slices_does_every_item(void **state) {
    (void)state;
    const double points = 2500.0 * device_info(test_gpu())->processors;
    write_lattice("large.ply", (uint32_t)sqrt(points), 0.0f);
    test_set_environment("NONIUS_GPU_SLICE_MS", "0");
    test_set_environment("NONIUS_GPU_PATIENCE_MS", "60000");
    const char *line = "features .large.ply --radius 1.5 --normal-radius 1.5 then cluster --tolerance 1.1";
    run_line(line, "cpu", test_path("whole.ply").text);
    run_line(line, "cuda", test_path("sliced.ply").text);
    assert_true(same_file_content(test_path("whole.ply"), test_path("sliced.ply")));

    line = "search .large.ply --queries .large.ply --radius 1.1";
    char *expected = strdup(run_line(line, "cpu", NULL).out);
    assert_string_equal(run_line(line, "cuda", NULL).out, expected);
    free(expected);
}

/* Of a million points, every one is a neighbour of every other. */
static void a_search_that_outlasts_the_watchdog_is_given_up(void **state) {
    (void)state;
    test_gpu();
    const Path cloud = write_lattice("dense.ply", 1000, 0.0f);
    test_set_environment("NONIUS_GPU_PATIENCE_MS", "100");
    const Run run = NONIUS("features", cloud.text, "--radius", "2000", "--normal-radius", "1.5", "--device",
                           "cuda", "-o", test_path("features.ply").text);
    assert_contains(run.messages, "longer than its watchdog allows");
}

static int lift_limits(void **state) {
    (void)state;
    test_set_environment("NONIUS_GPU_MEMORY_MB", NULL);
    test_set_environment("NONIUS_GPU_SLICE_MS", NULL);
    test_set_environment("NONIUS_GPU_PATIENCE_MS", NULL);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_launch_in_many_slices_does_every_item, lift_limits),
        cmocka_unit_test_teardown(a_search_that_outlasts_the_watchdog_is_given_up, lift_limits),
        cmocka_unit_test_teardown(every_command_finishes_on_a_full_gpu, lift_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
