#include "app/cli/arguments.h"
#include "app/gui/gui.h"
#include "app/studio/crash_dump.h"
#include "app/studio/log.h"

static const char HELP[] =
    "Usage: nonius-studio [--device auto|cpu|cuda] [FILE|CAPTURE|PROJECT|RECORDING]...\n"
    "\n"
    "Opens Nonius Studio, on the simulated scanner if none is set up. F5 scans, Ctrl+E exports, and F1 lists "
    "the keys.\n"
    "\n"
    "  FILE       A cloud, mesh or occupancy map: .ply, .pcd, .xyz, .csv, .stl, .obj or .bt.\n"
    "  CAPTURE    A capture.yaml, or a folder that holds one.\n"
    "  PROJECT    A folder that Studio saved.\n"
    "  RECORDING  A folder of a camera's frames and an IMU's samples, in EuRoC's layout.\n"
    "  --device   auto takes the GPU if there is one; cuda fails rather than fall back.\n"
    "  --version  Print the version.\n"
    "\n"
    "Example: nonius-studio part.ply";

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_USAGE,
};

/* Moves the paths to the front of `words`. Leaves `answer` set if the words only ask a question. */
static bool parse(int count, char **words, Request *request, const char **answer, Error *error) {
    const Parameter *device = parameter_find(COMMON_PARAMETERS, "device");
    bool takes_options = true;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        if (!takes_options || word[0] != '-') {
            words[request->input_count++] = words[i];
        } else if (strcmp(word, "--") == 0) {
            takes_options = false;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            *answer = HELP;
        } else if (strcmp(word, "--version") == 0) {
            *answer = "nonius-studio " NONIUS_VERSION;
        } else if (strcmp(word, "--device") == 0 || strncmp(word, "--device=", strlen("--device=")) == 0) {
            const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : i + 1 < count ? words[++i] : "";
            if (!parameter_parse(device, value, request, error)) {
                return false;
            }
        } else {
            return FAIL_USAGE(error, "there is no option %s; see nonius-studio --help", word);
        }
    }
    return true;
}

int main(int count, char **arguments) {
    char **words = platform_arguments(&count, arguments) + 1;
    Request request = {0};
    const char *answer = NULL;
    Error error;
    if (!parse(count - 1, words, &request, &answer, &error)) {
        desktop_say(error.message, true);
        return EXIT_USAGE;
    }
    if (answer) {
        desktop_say(answer, false);
        return EXIT_DONE;
    }
    const Path home = default_home();
    log_add(home.text, SEVERITY_NOTE, "Nonius Studio " NONIUS_VERSION " starts");
    crash_dump_arm(home.text);
    if (!gui_run(request.device, (const char *const *)words, request.input_count, &error)) {
        log_add(home.text, SEVERITY_ERROR, error.message);
        desktop_say(error.message, true);
        return EXIT_FAILED;
    }
    log_add(home.text, SEVERITY_NOTE, "Nonius Studio ends");
    return EXIT_DONE;
}
