/* A command line, with spaces between its words. It is parsed and checked, but not run. */
#include "app/cli/arguments.h"
#include "tests/fuzz/fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = (char *)copy_input(data, size).data;
    /* That option would read whatever file the input names. */
    const bool names_profile = strstr(text, "--settings") != NULL;
    const char *words[256];
    int count = 0;
    for (const char *word = strtok(text, " \n"); word && count < (int)COUNT_OF(words);
         word = strtok(NULL, " \n")) {
        words[count++] = word;
    }
    if (!names_profile) {
        Request request;
        Error error = {0};
        require((arguments_read(count, words, &request, &error) && request_check(&request, &error)) ||
                error.message[0]);
        arguments_free(&request);
    }
    free(text);
    return 0;
}
