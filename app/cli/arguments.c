#include "app/cli/arguments.h"

#include "app/profile.h"

#include <stdio.h>
#include <stdlib.h>

const Parameter COMMON_PARAMETERS[] = {
    {"output", FIELD(Request, output), .unit = "PATH",
     .help = "Where the result goes; -o for short. The extension picks the format."},
    {"encoding", FIELD(Request, encoding),
     .choices = (const char *const[]){"binary", "ascii", "compressed", NULL},
     .help = "How a cloud file is stored; only PCD can be compressed."},
    {"device", FIELD(Request, device), .choices = (const char *const[]){"auto", "cpu", "cuda", NULL},
     .help = "auto takes the GPU when the job is worth starting it for; cuda fails rather than fall back."},
    {"settings", FIELD(Request, profile_path), .unit = "FILE",
     .help = "A settings profile, as Studio saves it. Options on the command line win over it."},
    {"json", FIELD(Request, json), .help = "Print the result as one JSON object."},
    {0},
};

typedef struct {
    const char *const *next;
    const char *const *end;
    Request *request;
    uint64_t given[MAX_STEPS]; /* A bit for each parameter of each step. */
} Parser;

static Step *current_step(const Parser *parser) {
    return &parser->request->steps[parser->request->step_count - 1];
}

static bool begin_step(Parser *parser, Error *error) {
    if (parser->next == parser->end) {
        return FAIL_USAGE(error, "a command must follow \"then\"");
    }
    const char *name = *parser->next++;
    const Operation *operation = operation_find(name);
    if (!operation) {
        return FAIL_USAGE(error, "there is no command \"%s\"", name);
    }
    if (parser->request->step_count == MAX_STEPS) {
        return FAIL_USAGE(error, "a chain has at most %d commands", MAX_STEPS);
    }
    void *settings = malloc(MAX(operation->settings_bytes, 1));
    if (!settings) {
        return FAIL_MEMORY(error);
    }
    if (operation->defaults) {
        memcpy(settings, operation->defaults, operation->settings_bytes);
    }
    parser->request->steps[parser->request->step_count++] = (Step){operation, settings};
    return true;
}

/* Options that were not given come from the profile. */
static bool complete_step(const Step *step, uint64_t given, const Profile *profile, Error *error) {
    const Operation *operation = step->operation;
    for (int i = 0; operation->parameters && operation->parameters[i].name; i++) {
        const Parameter *parameter = &operation->parameters[i];
        if (given >> i & 1) {
            continue;
        }
        if (profile && profile_has(profile, operation, parameter)) {
            memcpy((char *)step->settings + parameter->offset,
                   (const char *)profile_settings(profile, operation) + parameter->offset, parameter->bytes);
        } else if (parameter->required) {
            return FAIL_USAGE(error, "%s needs --%s", operation->name, parameter->name);
        }
    }
    return true;
}

static bool complete_steps(const Parser *parser, Error *error) {
    Request *request = parser->request;
    if (request->profile_path) {
        request->profile = profile_read(request->profile_path, error);
    }
    bool is_complete = !request->profile_path || request->profile;
    for (int i = 0; is_complete && i < request->step_count; i++) {
        is_complete = complete_step(&request->steps[i], parser->given[i], request->profile, error);
    }
    return is_complete;
}

static bool is_given(const Parser *parser, const Parameter *own) {
    const ptrdiff_t index = own - current_step(parser)->operation->parameters;
    return parser->given[parser->request->step_count - 1] >> index & 1;
}

/* Takes "--name value", "--name=value" and "--flag". */
static bool parse_option(Parser *parser, const char *word, Error *error) {
    const Step *step = current_step(parser);
    const char *option = strcmp(word, "-o") == 0 ? "--output" : word;
    const char *equals = strchr(option, '=');
    char name[64] = "";
    if (option[1] == '-') {
        snprintf(name, sizeof name, "%.*s", (int)strcspn(option + 2, "="), option + 2);
    }
    const Parameter *own = parameter_find(step->operation->parameters, name);
    if (own && own->again && is_given(parser, own)) {
        own = parameter_find(step->operation->parameters, own->again);
        if (is_given(parser, own)) {
            return FAIL_USAGE(error, "--%s may be given at most twice", name);
        }
    }
    const Parameter *parameter = own ? own : parameter_find(COMMON_PARAMETERS, name);
    if (!parameter) {
        return FAIL_USAGE(error, "%s has no option %s", step->operation->name, word);
    }
    const bool takes_next = !equals && parameter->type != PARAMETER_FLAG;
    if (takes_next && (parser->next == parser->end || strncmp(*parser->next, "--", 2) == 0)) {
        return FAIL_USAGE(error, "%s needs a value", word);
    }
    if (own) {
        parser->given[parser->request->step_count - 1] |= (uint64_t)1 << (own - step->operation->parameters);
    }
    const char *value = takes_next ? *parser->next++ : equals ? equals + 1 : "true";
    return parameter_parse(parameter, value, own ? step->settings : parser->request, error);
}

static bool parse_word(Parser *parser, Error *error) {
    Request *request = parser->request;
    const char *word = *parser->next++;
    if (strcmp(word, "then") == 0) {
        if (request->output) {
            return FAIL_USAGE(error,
                              "a chain writes only its last result, so -o goes after its last command");
        }
        return begin_step(parser, error);
    }
    if (word[0] == '-' && word[1]) {
        return parse_option(parser, word, error);
    }
    if (request->step_count > 1) {
        return FAIL_USAGE(error, "after \"then\", %s works on the result so far and takes no \"%s\"",
                          current_step(parser)->operation->name, word);
    }
    request->inputs[request->input_count++] = word;
    return true;
}

bool arguments_read(int count, const char *const *words, Request *request, Error *error) {
    *request = (Request){.inputs = calloc((size_t)count + 1, sizeof(const char *))};
    if (!request->inputs) {
        return FAIL_MEMORY(error);
    }
    Parser parser = {.next = words, .end = words + count, .request = request};
    bool parsed = begin_step(&parser, error);
    while (parsed && parser.next < parser.end) {
        parsed = parse_word(&parser, error);
    }
    return parsed && complete_steps(&parser, error);
}

void arguments_free(Request *request) {
    for (int i = 0; i < request->step_count; i++) {
        free(request->steps[i].settings);
    }
    profile_free(request->profile);
    free((void *)request->inputs);
    *request = (Request){0};
}
