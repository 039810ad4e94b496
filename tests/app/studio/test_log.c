/* Studio's log. */
#include "app/studio/log.h"
#include "app/studio/studio.h"
#include "tests/support/testing.h"

static char *read_log(const char *home, const char *name) {
    Bytes bytes;
    Error error;
    assert_succeeds(file_read(path_join(home, name).text, MAX_LOG_BYTES, &bytes, &error), error);
    return (char *)bytes.data;
}

static void each_message_becomes_one_line(void **state) {
    (void)state;
    const Path home = test_path("new/家");
    Error error;
    Studio *studio = studio_open(&(StudioOptions){.device = CHOOSE_CPU, .home = home.text}, &error);
    assert_succeeds(studio, error);
    studio_open_path(studio, "absent.ply");
    studio_tell(studio, SEVERITY_WARNING, "two\nlines\n");
    studio_wait(studio);
    studio_close(studio);
    char *log = read_log(home.text, LOG_FILE_NAME);
    assert_contains(log, " error: Cannot open");
    assert_contains(log, " warning: two lines \n");
    assert_int_equal(log[strlen("2026-01-31T23:59:59")], 'Z');
    free(log);
}

static void a_full_log_takes_the_place_of_the_older_one(void **state) {
    (void)state;
    const Path home = test_path("");
    char *filling = malloc(MAX_LOG_BYTES);
    for (int round = 0; round < 2; round++) {
        memset(filling, 'a' + round, MAX_LOG_BYTES);
        test_write(LOG_FILE_NAME, filling, MAX_LOG_BYTES - 60);
        log_add(home.text, SEVERITY_NOTE, "fits");
        log_add(home.text, SEVERITY_NOTE, "does not");
        char *old = read_log(home.text, OLD_LOG_FILE_NAME);
        char *new = read_log(home.text, LOG_FILE_NAME);
        assert_int_equal(old[0], 'a' + round);
        assert_contains(old, "note: fits\n");
        assert_contains(new, "note: does not\n");
        assert_between(strlen(new), 30, 60);
        free(old);
        free(new);
    }
    free(filling);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_message_becomes_one_line),
        cmocka_unit_test(a_full_log_takes_the_place_of_the_older_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
