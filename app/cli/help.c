#include "app/cli/help.h"

#include "app/cli/arguments.h"

enum {
    PAGE_WIDTH = 100,
    HELP_COLUMN = 30,
};

static const char *const TOPIC_TITLES[TOPIC_COUNT] = {
    [TOPIC_SCANNING] = "Scanning",    [TOPIC_FILES] = "Files",         [TOPIC_TOOLS] = "Point-cloud tools",
    [TOPIC_PARTS] = "Whole parts",    [TOPIC_MAPS] = "Occupancy maps", [TOPIC_TRACKING] = "Motion tracking",
    [TOPIC_SYSTEM] = "This computer",
};

static const char CHAINS[] =
    "Join commands with \"then\" to pass the cloud on without leaving the device. The first takes the input "
    "and the last takes -o.";

static const Request COMMON_DEFAULTS = {0};

/* The cursor is at `column`; further lines start at `indent`. */
static void print_wrapped(FILE *out, const char *text, int column, int indent) {
    while (*text) {
        const int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            column = fprintf(out, "\n%*s", indent, "") - 1;
        }
        column += fprintf(out, "%*s%.*s", MAX(indent - column, column > indent), "", length, text);
        text += length;
        if (*text == '\n') {
            fputc('\n', out);
            column = 0;
        }
        text += *text != 0;
    }
    fputc('\n', out);
}

static int print_option(FILE *out, const Parameter *parameter) {
    char placeholder[128];
    parameter_placeholder(parameter, placeholder, sizeof placeholder);
    return fprintf(out, "--%s%s%s", parameter->name, placeholder[0] ? " " : "", placeholder);
}

static void print_options(FILE *out, const Parameter *parameters, const void *defaults) {
    for (const Parameter *parameter = parameters; parameter && parameter->name; parameter++) {
        char value[256] = "";
        if (!parameter->required && parameter->type != PARAMETER_FLAG) {
            parameter_format(parameter, defaults, value, sizeof value);
        }
        char help[MESSAGE_CAPACITY];
        snprintf(help, sizeof help, "%s%s%s%s", parameter->help, value[0] ? " Default: " : "", value,
                 value[0] ? "." : "");
        int column = fprintf(out, "  ");
        column += print_option(out, parameter);
        if (column >= HELP_COLUMN - 1) {
            fputc('\n', out);
            column = 0;
        }
        print_wrapped(out, help, column, HELP_COLUMN);
    }
}

static void print_usage(FILE *out, const Operation *operation) {
    fprintf(out, "Usage: nonius %s", operation->name);
    if (operation->input == INPUT_PATHS) {
        fprintf(out, " [%s...]", operation->input_name);
    } else if (operation->input != INPUT_NONE) {
        fprintf(out, " %s%s", operation->input_name ? operation->input_name : "IN",
                operation->input == INPUT_CLOUDS ? "..." : "");
    }
    const char *output = operation->output_name ? operation->output_name : "OUT";
    if (operation->output == OUTPUT_CLOUD_OPTIONAL || operation->output_is_optional) {
        fprintf(out, " [-o %s]", output);
    } else if (operation->output != OUTPUT_NONE) {
        fprintf(out, " -o %s", output);
    }
    for (const Parameter *parameter = operation->parameters; parameter && parameter->name; parameter++) {
        if (parameter->required) {
            fputc(' ', out);
            print_option(out, parameter);
        }
    }
    fputs(" [options]\n", out);
}

static void print_own_help(FILE *out, const Operation *operation) {
    print_usage(out, operation);
    fprintf(out, "\n%s\n", operation->summary);
    if (operation->details) {
        fputc('\n', out);
        print_wrapped(out, operation->details, 0, 0);
    }
    if (operation->parameters) {
        fputs("\nOptions:\n", out);
        print_options(out, operation->parameters, operation->defaults);
    }
    fprintf(out, "\nExample:\n  nonius %s\n", operation->example);
}

static void print_common_options(FILE *out) {
    fputs("Options of every command:\n", out);
    print_options(out, COMMON_PARAMETERS, &COMMON_DEFAULTS);
}

void help_print_command(FILE *out, const Operation *operation) {
    print_own_help(out, operation);
    fputc('\n', out);
    print_common_options(out);
}

static int longest_name(void) {
    size_t longest = 0;
    for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
        longest = MAX(longest, strlen((*operation)->name));
    }
    return (int)longest;
}

void help_print_overview(FILE *out) {
    fputs("Nonius " NONIUS_VERSION ", a structured-light 3D scanner.\n\n"
          "Usage: nonius COMMAND [INPUT] [options] [then COMMAND [options]]... [-o OUT]\n",
          out);
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        fprintf(out, "\n%s:\n", TOPIC_TITLES[topic]);
        for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
            if ((*operation)->topic == topic) {
                fprintf(out, "  %-*s  %s\n", longest_name(), (*operation)->name, (*operation)->summary);
            }
        }
    }
    fputc('\n', out);
    print_wrapped(out, CHAINS, 0, 0);
    fputs("\nExample:\n  nonius simulate -o capture\n  nonius reconstruct capture -o part.ply\n\n"
          "\"nonius COMMAND --help\" describes a command.\n",
          out);
}

void help_print_reference(FILE *out) {
    fputs(
        "# Commands\n\n"
        "Written by `nonius --reference` from the table of operations. [The command line](command-line.md)\n"
        "describes what all commands share.\n\n```text\n",
        out);
    print_common_options(out);
    fputs("```\n", out);
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        fprintf(out, "\n## %s\n", TOPIC_TITLES[topic]);
        for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
            if ((*operation)->topic == topic) {
                fprintf(out, "\n### %s\n\n```text\n", (*operation)->name);
                print_own_help(out, *operation);
                fputs("```\n", out);
            }
        }
    }
}
