/* Kills, and disks that fill. This program is also its own victim: given a seed, it works until it is killed.
 */
#include "app/studio/folders.h"
#include "base/random.h"
#include "tests/support/sitting.h"

#include <inttypes.h>
#include <signal.h>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <sys/resource.h>
#endif

enum {
    KILLS = 24,
    KILLS_PER_PROJECT = 3, /* So that some strike a run that began by recovering. */
    MOST_SCANS = 64,
};

static const char *program;

static SourceSettings tiny_source(void) {
    SourceSettings source = small_source();
    source.scene = SCENE_PLANE;
    source.size = (Size){64, 48};
    return source;
}

/* Prints each scan the moment that the list shows it. */
static void work_one_cycle(Studio *studio, const char *project, Random *random) {
    const int before = studio_wait(studio)->scan_count;
    studio_scan(studio);
    const StudioState *now = studio_update(studio);
    while (now->scan_count == before || now->scans[before].is_live) {
        sleep_ms(0.1);
        now = studio_update(studio);
    }
    const uint32_t id = now->scans[before].id;
    printf("%u %" PRIu64 "\n", id, scan_fingerprint(&now->scans[before]));
    fflush(stdout);
    studio_move(studio, VISIBLE_SCANS, (Pose){mat3d_identity(), vec3d(1, 0, 0)});
    if (random_below(random, 2) == 0) {
        studio_save(studio, project);
    }
}

static int work_until_killed(uint64_t seed) {
    const Path project = platform_path_variable("VICTIM_PROJECT");
    const SourceSettings source = tiny_source();
    Studio *studio = studio_open(&(StudioOptions){CHOOSE_CPU, .source = &source}, &(Error){0});
    Random random = random_stream(seed, 0);
    if (path_is_project(project.text)) {
        studio_open_path(studio, project.text);
    }
    studio_wait(studio);
    const double start_ms = platform_clock_ms();
    work_one_cycle(studio, project.text, &random);
    /* The second line says who is to be killed, and after how many microseconds. */
    printf("%u %.0f\n", platform_process_id(),
           3e3 * (platform_clock_ms() - start_ms) * random_uniform(&random));
    fflush(stdout);
    for (int cycle = 1; cycle < MOST_SCANS / KILLS_PER_PROJECT; cycle++) {
        work_one_cycle(studio, project.text, &random);
    }
    sleep_ms(60e3);
    return 0;
}

typedef struct {
    uint32_t ids[MOST_SCANS];
    uint64_t fingerprints[MOST_SCANS];
    int count;
} Finished;

#ifdef _WIN32
/* Not through popen: under Wine, cmd.exe can wait for ever on a child that was killed. */
static FILE *start_victim(int seed) {
    char command[2 * PATH_LIMIT];
    snprintf(command, sizeof command, "\"%s\" %d", program, seed);
    STARTUPINFOA start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    HANDLE output;
    PROCESS_INFORMATION victim;
    CHECK(CreatePipe(&output, &start.hStdOutput, &inherited, 0) &&
              CreateProcessA(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &victim),
          "cannot start %s", command);
    CloseHandle(start.hStdOutput);
    CloseHandle(victim.hThread);
    CloseHandle(victim.hProcess);
    return _fdopen(_open_osfhandle((intptr_t)output, _O_RDONLY), "r");
}

static void kill_victim(uint32_t id) {
    HANDLE victim = OpenProcess(PROCESS_TERMINATE | SYNCHRONIZE, FALSE, id);
    assert_true(victim && TerminateProcess(victim, 9) && WaitForSingleObject(victim, 30000) == WAIT_OBJECT_0);
    CloseHandle(victim);
}

static void close_victim(FILE *output) {
    fclose(output);
}
#else
static FILE *start_victim(int seed) {
    char command[2 * PATH_LIMIT];
    snprintf(command, sizeof command, "exec '%s' %d", program, seed);
    return popen(command, "r"); // NOLINT(cert-env33-c): it starts this very program.
}

static void kill_victim(uint32_t id) {
    assert_true(id > 1 && kill((pid_t)id, SIGKILL) == 0);
}

static void close_victim(FILE *output) {
    assert_true(pclose(output) != 0);
}
#endif

static void run_victim(int seed, Finished *finished) {
    FILE *output = start_victim(seed);
    CHECK(output, "cannot start %s", program);
    int lines = 0;
    for (char line[64]; fgets(line, sizeof line, output) && strchr(line, '\n');) {
        char *rest;
        const uint32_t id = (uint32_t)strtoul(line, &rest, 10);
        const uint64_t number = strtoull(rest, NULL, 10);
        if (++lines == 2) {
            sleep_ms(1e-3 * (double)number);
            kill_victim(id);
        } else {
            finished->ids[finished->count] = id;
            finished->fingerprints[finished->count++] = number;
        }
    }
    close_victim(output);
    assert_true(lines >= 2);
}

static void check_all_are_there(const Finished *finished) {
    const StudioState *now = settled();
    for (int i = 0; i < finished->count; i++) {
        const StudioScan *scan = state_find_scan(now, finished->ids[i]);
        CHECK(scan && scan_fingerprint(scan) == finished->fingerprints[i], "scan %u is lost",
              finished->ids[i]);
    }
}

static bool print_name(void *context, const char *name) {
    const Path path = path_join(context, name);
    print_error("left: %s\n", path.text);
    platform_list_folder(path.text, print_name, (void *)path.text);
    return true;
}

/* A kill's moment cannot be repeated, so a failure says all that it left. */
static void expect_entries(Path folder, size_t count, int seed) {
    if (count_entries(folder) != count) {
        platform_list_folder(folder.text, print_name, folder.text);
        CHECK(false, "after kill %d, %s should hold %zu entries", seed, folder.text, count);
    }
}

static void every_finished_scan_survives_a_kill_at_any_moment(void **state) {
    (void)state;
    const Path project = test_path("victim.nonius");
    const SourceSettings source = tiny_source();
    test_set_environment("NONIUS_HOME", test_path("victim").text);
    test_set_environment("VICTIM_PROJECT", project.text);
    Finished finished = {0};
    for (int seed = 1; seed <= KILLS; seed++) {
        run_victim(seed, &finished);
        const bool was_saved = path_is_project(project.text);
        Studio *studio = sitting_open_with("elsewhere", (StudioOptions){.source = &source});
        if (was_saved) {
            /* With no journal to help, the project is whole: as one save or another left it. */
            studio_open_path(studio, project.text);
            assert_true(settled()->scan_count > 0);
        }
        studio = sitting_open_with("victim", (StudioOptions){.source = &source});
        if (was_saved) {
            studio_open_path(studio, project.text);
        }
        check_all_are_there(&finished);
        if (seed % KILLS_PER_PROJECT == 0) {
            studio_save(studio, project.text);
            const int saved = settled()->scan_count;
            expect_entries(path_join(project.text, "data"), (size_t)saved, seed);
            expect_entries(project, 2, seed);
            sitting_close();
            expect_entries(test_path("victim/unsaved"), 0, seed);
            file_remove_tree(project.text);
            finished.count = 0;
        }
        sitting_close();
    }
}

/* Writes past this many bytes of any file fail, as on a full disk; 0 lifts the limit. */
static void limit_files(uint64_t bytes) {
#ifdef _WIN32
    if (bytes > 0) {
        test_skip("Windows has no limit on the size of a process's files");
    }
#else
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes > 0 ? bytes : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
#endif
}

/* The limit is lifted before any check prints. */
static void wait_on_full_disk(Studio *studio) {
    studio_wait(studio);
    limit_files(0);
}

static void a_full_disk_keeps_the_old_project_and_the_open_work(void **state) {
    (void)state;
    const Path project = test_path("full.nonius");
    const uint64_t limits[] = {1, 700, 10000};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        Studio *studio = sitting_open_with("full", (StudioOptions){.undo_bytes = 1});
        studio_scan(studio);
        studio_save(studio, project.text);
        const Path before = test_path("before.json");
        const Path file = path_join(project.text, PROJECT_FILE_NAME);
        settled();
        assert_true(tree_copy(file.text, before.text, &(Error){0}));

        limit_files(limits[i]);
        studio_scan(studio);
        studio_scan(studio);
        studio_save(studio, NULL);
        wait_on_full_disk(studio);
        const StudioState *now = settled_with_error("Cannot save");
        assert_true(now->scan_count == 3 && now->has_unsaved_work &&
                    count_messages(now, "would not survive a crash") >= 2);
        assert_true(same_file_content(file, before) && count_entries(project) == 2 &&
                    count_entries(path_join(project.text, "data")) == 1);
        const uint64_t fingerprint = scan_fingerprint(&now->scans[1]);

        limit_files(limits[i]);
        studio_save(studio, test_path("new.nonius").text);
        wait_on_full_disk(studio);
        settled_with_error("Cannot save");
        assert_int_equal(platform_file_status(test_path("new.nonius").text).kind, FILE_MISSING);

        /* The frames were kept in memory. */
        studio_remove(studio, VISIBLE_SCANS);
        studio_undo(studio);
        studio_save(studio, NULL);
        settled();
        studio_open_path(sitting_open("full"), project.text);
        assert_true(settled()->scan_count == 3 && scan_fingerprint(&settled()->scans[1]) == fingerprint);
    }
}

static void work_goes_on_without_a_usable_profile_folder(void **state) {
    (void)state;
    test_write_text("blocked", "a file, not a folder");
    Studio *studio = sitting_open("blocked");
    studio_scan(studio);
    studio_open_path(studio, write_lattice("lattice.ply", 3, 0).text);
    assert_true(count_messages(settled(), "would not survive a crash") >= 2);
    studio_save(studio, test_path("rescued").text);
    studio_new_project(studio);
    studio_open_path(studio, test_path("rescued").text);
    assert_true(settled()->scan_count == 2 && settled()->scans[0].points > 0);
}

int main(int count, char **words) {
    if (count == 2) {
        return work_until_killed(strtoull(words[1], NULL, 10));
    }
    program = words[0];
    const struct CMUnitTest tests[] = {
        SITTING_TEST(every_finished_scan_survives_a_kill_at_any_moment),
        SITTING_TEST(a_full_disk_keeps_the_old_project_and_the_open_work),
        SITTING_TEST(work_goes_on_without_a_usable_profile_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
