#include "app/cli/arguments.h"
#include "app/cli/cli.h"
#include "app/cli/wildcards.h"
#include "base/random.h"
#include "tests/support/testing.h"

enum {
    MAX_WORDS = 64
};

/* Splits in place, as a shell would: at spaces outside quotes. */
static int split_words(char *line, const char *words[MAX_WORDS]) {
    int count = 0;
    while (*line && count < MAX_WORDS) {
        const bool is_quoted = *line == '"' || *line == '\'';
        const char end[] = {is_quoted ? *line++ : ' ', 0};
        words[count++] = line;
        line += strcspn(line, end);
        if (*line) {
            *line++ = 0;
        }
        line += strspn(line, " ");
    }
    return count;
}

static void every_command_shows_an_example_that_parses(void **state) {
    (void)state;
    for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
        const Run run = NONIUS((*operation)->name, "--help");
        assert_ran(run);
        assert_contains(run.out, (*operation)->example);
        assert_contains((*operation)->example, (*operation)->name);

        char line[MESSAGE_CAPACITY];
        snprintf(line, sizeof line, "%s", (*operation)->example);
        const char *words[MAX_WORDS];
        Request request;
        Error error;
        const bool parsed = arguments_read(split_words(line, words), words, &request, &error) &&
                            request_check(&request, &error);
        arguments_free(&request);
        CHECK(parsed, "nonius %s: %s", (*operation)->example, error.message);
    }
}

static void check_parameter(const Operation *operation, const Parameter *parameter) {
    const char *name = parameter->name;
    CHECK(parameter->help, "%s --%s has no help", operation->name, name);
    CHECK(parameter == parameter_find(operation->parameters, name) &&
              !parameter_find(COMMON_PARAMETERS, name),
          "%s has two options --%s", operation->name, name);

    char value[256];
    parameter_format(parameter, operation->defaults, value, sizeof value);
    void *settings = calloc(1, operation->settings_bytes);
    Error error;
    const bool is_valid =
        parameter->required || !value[0] || parameter_parse(parameter, value, settings, &error);
    free(settings);
    CHECK(is_valid, "%s refuses its own default: %s", operation->name, error.message);
}

static void every_option_has_help_and_a_valid_default(void **state) {
    (void)state;
    for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
        for (const Parameter *option = (*operation)->parameters; option && option->name; option++) {
            check_parameter(*operation, option);
        }
    }
}

static void the_overview_and_the_reference_list_every_command(void **state) {
    (void)state;
    static const char *const questions[] = {"--help", "-h", "help", "--reference"};
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        const Run run = NONIUS(questions[i]);
        assert_ran(run);
        assert_string_equal(run.messages, "");
        for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
            assert_contains(run.out, (*operation)->summary);
            assert_non_null(strchr(" \n", strstr(run.out, (*operation)->summary)[-1]));
        }
    }
    const Run run = NONIUS("--version");
    assert_string_equal(run.out, "nonius " NONIUS_VERSION "\n");
}

static void wrong_usage_exits_with_2_and_points_to_the_help(void **state) {
    (void)state;
    static const struct {
        const char *words[5];
        const char *message;
    } cases[] = {
        {{NULL}, "Usage: nonius COMMAND"},
        {{"scna"}, "there is no command \"scna\""},
        {{"scna", "--help"}, "there is no command \"scna\""},
        {{"devices", "--fast"}, "devices has no option --fast"},
        {{"devices", "-x"}, "devices has no option -x"},
        {{"devices", "--device"}, "--device needs a value"},
        {{"devices", "--device=gpu"}, "one of auto|cpu|cuda"},
        {{"devices", "extra"}, "\"extra\" is one too many"},
        {{"devices", "-o", "out.ply"}, "takes no -o"},
        {{"devices", "then"}, "a command must follow"},
        {{"devices", "then", "devices"}, "nothing can follow it"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Run run = test_run(cases[i].words);
        assert_int_equal(run.status, EXIT_WRONG_USAGE);
        assert_string_equal(run.out, "");
        assert_contains(run.messages, cases[i].message);
        assert_contains(run.messages, "--help\"");
    }
}

static void expect_json(Run run, int status) {
    assert_int_equal(run.status, status);
    CHECK(cJSON_IsObject(run.json), "not one JSON object: %s", run.out);
    json_at(run.json, "device");
    assert_true(cJSON_IsArray(json_at(run.json, "warnings")));
    assert_true(cJSON_IsObject(json_at(run.json, "timing_ms")));
    const char *error = cJSON_GetStringValue(cJSON_GetObjectItem(run.json, "error"));
    assert_true(status == EXIT_DONE ? !error : error && strstr(run.messages, error));
}

static void json_is_one_object_whatever_the_outcome(void **state) {
    (void)state;
    expect_json(NONIUS("devices", "--device=cpu", "--json"), EXIT_DONE);
    expect_json(NONIUS("devices", "--\"\xff\n", "--json"), EXIT_WRONG_USAGE);
    expect_json(NONIUS("scna", "--json"), EXIT_WRONG_USAGE);
    const Path beyond_reach = test_path("absent/inputs");
    expect_json(NONIUS("bench", "--device=cpu", "--save-inputs", beyond_reach.text, "--json"), EXIT_FAILED);
}

/* A spreadsheet's plain CSV is in the system's code page. */
static void json_is_utf8_whatever_a_file_holds(void **state) {
    (void)state;
    const Run run = NONIUS("info", test_write_text("a.csv", "x;y;z;H\xF6he;Maß\n1;2;3;4;5\n").text, "--json");
    assert_ran(run);
    assert_contains(run.out, "\"H?he\",\"Maß\"");
}

static void a_report_that_cannot_be_written_is_a_failure(void **state) {
    (void)state;
    FILE *read_only = platform_open(test_write_text("out", "").text, "rb");
    FILE *messages = platform_open(test_path("messages").text, "wb");
    const char *const words[] = {"devices", "--device=cpu"};
    assert_int_equal(cli_run(COUNT_OF(words), words, read_only, messages), EXIT_FAILED);
    fclose(read_only);
    fclose(messages);
}

static void check_expansion(const char *pattern, const char *expected) {
    const Path path = test_path(pattern);
    Request request;
    Names inputs = {0};
    Error error;
    assert_succeeds(arguments_read(2, (const char *[]){"info", path.text}, &request, &error) &&
                        wildcards_expand(&request, &inputs, &error),
                    error);
    char found[256] = "";
    for (int i = 0; i < request.input_count; i++) {
        snprintf(found + strlen(found), sizeof found - strlen(found), "%s ", path_name(request.inputs[i]));
    }
    assert_string_equal(found, expected);
    arguments_free(&request);
    names_free(&inputs);
}

static void wildcards_that_the_shell_left_are_expanded(void **state) {
    (void)state;
    test_write_text("view10.xyz", "1 2 3\n");
    test_write_text("view2.xyz", "1 2 3\n");
    assert_true(platform_create_folder(test_path("view3").text));
    check_expansion("view*", "view2.xyz view3 view10.xyz ");
    check_expansion("view*/", "view3 ");
    check_expansion("absent.xyz", "absent.xyz ");
    Run run = NONIUS("info", test_path("view?.xyz").text);
    assert_ran(run);
    run = NONIUS("info", test_path("*.pcd").text);
    assert_int_equal(run.status, EXIT_FAILED);
    assert_contains(run.messages, "no file or folder matches");
}

static void any_words_parse_or_are_wrong_usage(void **state) {
    (void)state;
    static const char *const VOCABULARY[] = {"then", "-o", "a.ply", "--json", "--device",  "cpu", "1",
                                             "-",    "--", "--=",   "",       "--output=", "-1"};
    uint32_t operation_count = 0;
    while (OPERATIONS[operation_count]) {
        operation_count++;
    }
    CHECK(operation_count > 0, "there are no commands");
    Random random = {1};
    for (int trial = 0; trial < 20000; trial++) {
        const char *words[8];
        const int count = 1 + (int)random_below(&random, COUNT_OF(words));
        for (int i = 0; i < count; i++) {
            const bool is_command = i == 0 || random_below(&random, 5) == 0;
            words[i] = is_command ? OPERATIONS[random_below(&random, operation_count)]->name
                                  : VOCABULARY[random_below(&random, COUNT_OF(VOCABULARY))];
        }
        Request request;
        Error error = {0};
        const bool parsed = arguments_read(count, words, &request, &error) && request_check(&request, &error);
        arguments_free(&request);
        CHECK(parsed || error.kind == ERROR_USAGE, "not called wrong usage: %s", error.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_shows_an_example_that_parses),
        cmocka_unit_test(every_option_has_help_and_a_valid_default),
        cmocka_unit_test(the_overview_and_the_reference_list_every_command),
        cmocka_unit_test(wrong_usage_exits_with_2_and_points_to_the_help),
        cmocka_unit_test(json_is_one_object_whatever_the_outcome),
        cmocka_unit_test(json_is_utf8_whatever_a_file_holds),
        cmocka_unit_test(a_report_that_cannot_be_written_is_a_failure),
        cmocka_unit_test(wildcards_that_the_shell_left_are_expanded),
        cmocka_unit_test(any_words_parse_or_are_wrong_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
