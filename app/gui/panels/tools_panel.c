/* Lists the operation table, and makes a form for whichever is opened. */
#include "app/gui/commands.h"
#include "app/gui/panels/form.h"
#include "app/gui/panels/hardware.h"
#include "app/gui/panels/panels.h"
#include "base/number.h"

enum {
    TOOL_HEIGHT = 42,
    MAX_REPORT_LINES = 60,
    SEEN_RESULT_HEIGHT = 160, /* So much of a new result is scrolled into view. */
};

static const struct {
    Topic topic;
    const char *name;
} GROUPS[] = {
    {TOPIC_TOOLS, "Point clouds"}, {TOPIC_PARTS, "Meshes"},      {TOPIC_MAPS, "Occupancy maps"},
    {TOPIC_FILES, "Files"},        {TOPIC_SCANNING, "Scanning"}, {TOPIC_SYSTEM, "System"},
};

/* The command line assumes no unit, so it leaves these open. They suit a scan in millimetres. */
static const char *const FIRST_VALUES[][3] = {
    {"cluster", "tolerance", "2"}, {"downsample", "voxel", "1"},   {"filter", "neighbors", "20"},
    {"map", "resolution", "4"},    {"normals", "neighbors", "20"}, {"segment", "threshold", "0.3"},
    {"features", "radius", "3"},
};

/* These would take from the window what it holds: OpenGL's functions, or the cameras and the projector.
 * Or they have a better place: the Part and Measure tabs, saving the 3D view and the Scanner source do their
 * work. */
static const char *const LEFT_OUT[] = {"turntable", "turntable-axis", "align",  "compare", "fuse",
                                       "handheld",  "measure",        "render", "scan",    "tune"};

static bool is_offered(const Operation *operation) {
    for (size_t i = 0; i < COUNT_OF(LEFT_OUT); i++) {
        if (strcmp(operation->name, LEFT_OUT[i]) == 0) {
            return false;
        }
    }
    return true;
}

static bool takes_map(const Operation *operation) {
    return operation->input == INPUT_PATH && operation->topic == TOPIC_MAPS;
}

static bool takes_scans(const Operation *operation) {
    return operation->input == INPUT_CLOUD || operation->input == INPUT_CLOUDS || takes_map(operation);
}

/* A new map joins the scan list instead. */
static bool writes_own_output(const Operation *operation) {
    return operation->output == OUTPUT_OWN && operation->topic != TOPIC_MAPS;
}

static bool is_verify(const Operation *operation) {
    return operation == operation_find("verify");
}

void open_tool(Gui *gui, const Operation *operation) {
    gui->tools.open = operation;
    gui->tools.input.text[0] = gui->tools.output.text[0] = 0;
    gui->tools.refusal.message[0] = 0;
    gui->draft.mistaken = NULL;
    if (is_verify(operation)) {
        recall_verify_limits(gui);
    }
    for (const Parameter *parameter = operation->parameters; parameter && parameter->name; parameter++) {
        if (profile_has(gui->profile, operation, parameter)) {
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(FIRST_VALUES); i++) {
        const Parameter *parameter = parameter_find(operation->parameters, FIRST_VALUES[i][1]);
        if (parameter && strcmp(operation->name, FIRST_VALUES[i][0]) == 0 &&
            (parameter->type == PARAMETER_INTEGER || strcmp(length_unit(gui), "mm") == 0)) {
            profile_set(gui->profile, operation, parameter, FIRST_VALUES[i][2], &gui->tools.refusal);
        }
    }
}

static void draw_tool(Gui *gui, Rect row, const Operation *operation) {
    const Phrase name = phrase_title(operation->name);
    const Touch touch = ui_touch(name.text, row);
    ui_fill(rect_inset(row, -GAP, 0), touch.is_hovered ? INK_HOVER : INK_NONE, ROUNDING);
    row = rect_inset(row, 0, 3);
    label_right(cut_right(&row, 14), FONT_BODY, INK_FAINT, ICON_ANGLE_RIGHT);
    label(cut_top(&row, LINE_HEIGHT), FONT_BODY, INK_TEXT, name.text);
    label(row, FONT_SMALL, INK_FAINT, operation->summary);
    if (touch.was_clicked) {
        open_tool(gui, operation);
    }
}

static void draw_list(Gui *gui, Rect *column) {
    for (size_t group = 0; group < COUNT_OF(GROUPS); group++) {
        heading(column, GROUPS[group].name);
        for (const Operation *const *operation = OPERATIONS; *operation; operation++) {
            if ((*operation)->topic == GROUPS[group].topic && is_offered(*operation)) {
                draw_tool(gui, cut_top(column, TOOL_HEIGHT), *operation);
            }
        }
    }
}

static void take_input(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->tools.input = path_join("", path);
}

static void take_output(void *gui, const char *path, int type) {
    (void)type;
    ((Gui *)gui)->tools.output = path_join("", path);
}

static void take_output_and_run(void *gui, const char *path, int type) {
    take_output(gui, path, type);
    run_tool(gui);
}

static void ask_for_output(Gui *gui, void (*take)(void *gui, const char *path, int type)) {
    const Operation *operation = gui->tools.open;
    FileType *types = gui->tools.output_types;
    size_t count = 0;
    for (const char *const *format = operation->own_formats; format && *format && count < MAX_OUTPUT_TYPES;
         format++) {
        types[count++] = (FileType){*format, *format};
    }
    types[count] = (FileType){0};
    ask_for_path(gui, PICK_NEW_FILE, "Name the output", count > 0 ? types : NULL, operation->name, take);
}

static void draw_paths(Gui *gui, Rect *column, const Operation *operation) {
    ToolsPanel *tools = &gui->tools;
    if (operation->input == INPUT_PATH && !takes_scans(operation) &&
        path_field(form_row(column, "Input", operation->input_name), "Input", &tools->input, "needed")) {
        ask_for_path(gui, PICK_FILES, "Choose the input", NULL, "", take_input);
    }
    if (writes_own_output(operation) &&
        path_field(form_row(column, "Output", operation->output_name), "Output", &tools->output,
                   operation->output_is_optional ? "none" : "needed")) {
        ask_for_output(gui, take_output);
    }
}

static bool check_form(const Gui *gui, const Operation *operation, Error *error) {
    const void *settings = profile_settings(gui->profile, operation);
    if (gui->draft.mistaken) {
        return FAIL_USAGE(error, "Nothing was run: %s", gui->draft.mistake.message);
    }
    if (operation->input == INPUT_PATH && !takes_scans(operation) && !gui->tools.input.text[0]) {
        return FAIL_USAGE(error, "Choose the input first");
    }
    if (writes_own_output(operation) && !operation->output_is_optional && !gui->tools.output.text[0]) {
        return FAIL_USAGE(error, "Name the output first");
    }
    for (const Parameter *parameter = operation->parameters; parameter && parameter->name; parameter++) {
        char text[NUMBER_CAPACITY];
        parameter_format(parameter, settings, text, sizeof text);
        if (parameter->required && !text[0]) {
            return FAIL_USAGE(error, "%s needs a value", parameter->name);
        }
    }
    return !operation->check || operation->check(settings, error);
}

void run_tool(Gui *gui) {
    ToolsPanel *tools = &gui->tools;
    const Operation *operation = tools->open;
    tools->refusal.message[0] = 0;
    if (!check_form(gui, operation, &tools->refusal)) {
        gui->draft.mistaken = NULL;
        return;
    }
    if (is_verify(operation)) {
        remember_verify_limits(gui);
    }
    dismiss_notice(gui);
    tools->last_run = operation;
    tools->is_running = true;
    tools->errors_before = gui->state->error_count;
    studio_run_tool(gui->studio, takes_scans(operation) ? target_scans(gui) : NO_SCANS, operation,
                    profile_settings(gui->profile, operation),
                    tools->input.text[0] ? tools->input.text : NULL,
                    tools->output.text[0] ? tools->output.text : NULL);
}

void follow_tool(Gui *gui) {
    ToolsPanel *tools = &gui->tools;
    Viewport *view = &gui->viewport;
    const StudioScan *scan = first_target(gui);
    const bool has_labels = scan && scan->cloud && cloud_column(scan->cloud, &LABEL_COLUMN);
    if (tools->is_running && studio_is_done(gui->studio, gui->state)) {
        tools->is_running = false;
        tools->has_new_result = true;
        tools->last_run = gui->state->error_count == tools->errors_before ? tools->last_run : NULL;
        if (tools->last_run && tools->last_run->output == OUTPUT_CLOUD_OPTIONAL && has_labels) {
            view->style.coloring = COLOR_BY_CLUSTER;
            view->shows_new_clusters = true;
        }
    }
    if (view->shows_new_clusters) {
        view->style.coloring = has_labels ? COLOR_BY_CLUSTER : DEFAULT_VIEWER_STYLE.coloring;
    }
}

/* Reports line up their numbers with runs of spaces, so those become as wide as digits. */
static Phrase with_figure_spaces(const char *line, size_t length) {
    static const char FIGURE_SPACE[] = "\u2007";
    Phrase wide = {0};
    char *end = wide.text;
    for (size_t i = 0; i < length && end + sizeof FIGURE_SPACE < wide.text + sizeof wide.text; i++) {
        const bool pads = line[i] == ' ' && (line[i + 1] == ' ' || (i > 0 && line[i - 1] == ' '));
        const size_t bytes = pads ? strlen(FIGURE_SPACE) : 1;
        end = (char *)memcpy(end, pads ? FIGURE_SPACE : line + i, bytes) + bytes;
    }
    return wide;
}

void draw_lines(Rect *column, Ink ink, const char *report) {
    for (int lines = 0; *report && lines < MAX_REPORT_LINES; lines++) {
        const size_t length = strcspn(report, "\n");
        paragraph(column, FONT_SMALL, ink, with_figure_spaces(report, length).text);
        report += length + (report[length] == '\n');
    }
    if (*report) {
        paragraph(column, FONT_SMALL, INK_FAINT, "…and more, which the program nonius prints in full.");
    }
}

static void draw_run_button(Gui *gui, Rect *column, const Operation *operation) {
    const bool lacks_scans = takes_scans(operation) && !first_target(gui);
    const Phrase text =
        !takes_scans(operation) || lacks_scans ? phrase("Run") : phrase("Run on %s", name_targets(gui).text);
    const Rect area = cut_top(column, ROW_HEIGHT + 4);
    cut_top(column, 8);
    if (gui->tools.is_running && gui->state->activity[0]) {
        command_button(gui, area, DO_CANCEL, "Cancel", LOOK_PLAIN);
        progress_bar(cut_top(column, 4), gui->state->progress);
        return;
    }
    ui_begin_disabled(lacks_scans);
    if (button(area, ICON_PLAY, text.text, LOOK_PRIMARY)) {
        run_tool(gui);
    }
    ui_end_disabled();
    if (lacks_scans) {
        paragraph(column, FONT_SMALL, INK_FAINT, "Take a scan or open a file first.");
    }
}

static void draw_result(Gui *gui, Rect *column, const Operation *operation) {
    ToolsPanel *tools = &gui->tools;
    heading(column, "Result");
    if (writes_own_output(operation) && !tools->output.text[0]) {
        if (button(cut_top(column, ROW_HEIGHT), ICON_FILE,
                   is_verify(operation) ? "Write the report…" : "Write to a file…", LOOK_PLAIN)) {
            ask_for_output(gui, take_output_and_run);
        }
        cut_top(column, GAP);
    }
    const float top = column->y;
    draw_lines(column, INK_TEXT, gui->state->report);
    const float seen_to = MIN(column->y, top + SEEN_RESULT_HEIGHT);
    if (tools->has_new_result && !ui_is_visible(rect(column->x, seen_to - 1, column->width, 1))) {
        ui_scroll_to(seen_to + GAP);
    }
    tools->has_new_result = false;
}

static void draw_form(Gui *gui, Rect *column, const Operation *operation) {
    ToolsPanel *tools = &gui->tools;
    cut_top(column, GAP);
    Rect title = cut_top(column, ROW_HEIGHT);
    if (icon_button(cut_left(&title, ROW_HEIGHT), ICON_ANGLE_LEFT, "All tools", LOOK_PLAIN)) {
        tools->open = NULL;
    }
    label(rect_inset(title, 10, 0), FONT_TITLE, INK_TEXT, phrase_title(operation->name).text);
    cut_top(column, 10);
    paragraph(column, FONT_BODY, INK_MUTED, operation->summary);
    cut_top(column, 8);
    draw_paths(gui, column, operation);
    for (const Parameter *parameter = operation->parameters; parameter && parameter->name; parameter++) {
        if (form_field(gui, column, operation, parameter)) {
            tools->refusal.message[0] = 0;
        }
    }
    cut_top(column, GAP);
    draw_run_button(gui, column, operation);
    if (tools->refusal.message[0]) {
        paragraph(column, FONT_SMALL, INK_ERROR, without_dashes(tools->refusal.message).text);
    } else if (tools->last_run == operation && !tools->is_running && gui->state->report[0]) {
        draw_result(gui, column, operation);
    }
}

void draw_tools_panel(Gui *gui, Rect *column) {
    if (gui->tools.open) {
        draw_form(gui, column, gui->tools.open);
    } else {
        draw_list(gui, column);
    }
}
