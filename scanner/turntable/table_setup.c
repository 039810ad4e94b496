#include "scanner/turntable/table_setup.h"

#include "base/document/fields.h"
#include "base/document/yaml_write.h"
#include "base/number.h"

#include <stdlib.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *const DRIVE_NAMES[] = {"hand", "gcode", "simulated", NULL};
const char *const MOTOR_NAMES[] = {"X", "Y", "Z", "A", "B", "C", "E", NULL};

static const double MOST_MM = 1e6;

TableSetup table_setup_defaults(void) {
    return (TableSetup){.drive = {.baud = 115200,
                                  .units_per_degree = 1.0,
                                  .degrees_per_second = 20.0,
                                  .settle_s = 0.5,
                                  .timeout_s = 10.0}};
}

static bool check_range(const char *name, double value, double low, double high, Error *error) {
    return (value >= low && value <= high) ||
           FAIL(error, "the table's %s must be from %g to %g, not %g", name, low, high, value);
}

bool table_drive_check(const TableDrive *drive, Error *error) {
    return (drive->kind != DRIVE_GCODE || drive->port[0] ||
            FAIL(error, "a G-code table needs its serial port, such as COM4 or /dev/ttyUSB0")) &&
           check_range("baud rate", drive->baud, 1, INT32_MAX, error) &&
           check_range("units per degree, without their sign,", fabs(drive->units_per_degree), 1e-3, 1e4,
                       error) &&
           check_range("degrees per second", drive->degrees_per_second, 0.1, 3600, error) &&
           check_range("settling time in seconds", drive->settle_s, 0, 600, error) &&
           check_range("timeout in seconds", drive->timeout_s, 0.01, 3600, error);
}

bool table_setup_check_scanner(const TableSetup *setup, bool is_simulated, Error *error) {
    if (setup->drive.kind == DRIVE_SIMULATED && !is_simulated) {
        return FAIL(
            error, "the table is a simulated one, but the scanner is real; turn it by hand or name its port");
    }
    return !setup->is_calibrated || setup->is_simulated == is_simulated ||
           FAIL(error,
                "the table's axis was calibrated with a %s scanner, and this one is not; calibrate it again",
                setup->is_simulated ? "simulated" : "real");
}

void table_follow_drive(TableSetup *setup, const TableDrive *before) {
    if (setup->drive.units_per_degree * before->units_per_degree < 0.0) {
        setup->axis.direction = vec3d_scale(setup->axis.direction, -1.0);
    }
}

Pose table_unturn(TableAxis axis, double degrees) {
    const Mat3d back = mat3d_rotation(vec3d_scale(axis.direction, -degrees * PI / 180.0));
    return (Pose){back, vec3d_sub(axis.point, mat3d_apply(back, axis.point))};
}

bool table_turns_clockwise(const TableSetup *setup) {
    return vec3d_dot(setup->axis.direction, setup->space.up) < 0.0;
}

static bool read_text(const Node *map, const char *key, char text[TABLE_TEXT_CAPACITY], Error *error) {
    const Node *node = node_find(map, key);
    if (node && (node->kind != NODE_TEXT || strlen(node->text) >= TABLE_TEXT_CAPACITY)) {
        return FAIL(error, "line %u: %s must be a text of at most %d bytes", node->line, key,
                    TABLE_TEXT_CAPACITY - 1);
    }
    snprintf(text, TABLE_TEXT_CAPACITY, "%s", node ? node->text : "");
    return true;
}

static bool read_vector(const Node *map, const char *key, Vec3d *vector, Error *error) {
    if (!field_require(map, map->key, key, error)) {
        return false;
    }
    const Node *list = node_find(map, key);
    const Node *item = list->kind == NODE_LIST ? list->first : NULL;
    double numbers[3];
    int count = 0;
    while (item && count < 3 && node_number(item, &numbers[count]) && fabs(numbers[count]) <= MOST_MM) {
        item = item->next;
        count++;
    }
    if (item || count < 3) {
        return FAIL(error, "line %u: %s must be three numbers with decimal points, such as [0, -0.8, 0.6]",
                    list->line, key);
    }
    *vector = vec3d(numbers[0], numbers[1], numbers[2]);
    return true;
}

static bool read_direction(const Node *map, const char *key, Vec3d *direction, Error *error) {
    if (!read_vector(map, key, direction, error)) {
        return false;
    }
    const double length = vec3d_length(*direction);
    *direction = vec3d_normalized(*direction);
    return length > 1e-6 || FAIL(error, "line %u: %s has no length", node_find(map, key)->line, key);
}

static bool read_drive(const Node *map, TableDrive *drive, Error *error) {
    if (!map) {
        return true;
    }
    drive->kind = node_find(map, "port") ? DRIVE_GCODE : DRIVE_HAND;
    return fields_check(map, "the drive",
                        KEYS("type", "port", "baud", "motor", "units_per_degree", "degrees_per_second",
                             "settle_s", "timeout_s", "start"),
                        error) &&
           field_choice(map, "type", DRIVE_NAMES, &drive->kind, error) &&
           read_text(map, "port", drive->port, error) &&
           field_whole(map, "baud", 1, INT32_MAX, &drive->baud, error) &&
           field_choice(map, "motor", MOTOR_NAMES, &drive->motor, error) &&
           field_number(map, "units_per_degree", &drive->units_per_degree, error) &&
           field_number(map, "degrees_per_second", &drive->degrees_per_second, error) &&
           field_number(map, "settle_s", &drive->settle_s, error) &&
           field_number(map, "timeout_s", &drive->timeout_s, error) &&
           read_text(map, "start", drive->start, error) && table_drive_check(drive, error);
}

static bool read_axis(const Node *map, TableSetup *setup, Error *error) {
    if (!map) {
        return true;
    }
    TableSpace *space = &setup->space;
    *space = (TableSpace){.floor_mm = -INFINITY, .radius_mm = INFINITY};
    bool is_clockwise = false;
    if (!fields_check(map, "the axis",
                      KEYS("point_mm", "up", "clockwise", "floor_mm", "radius_mm", "sigma_mm",
                           "sigma_degrees", "simulated"),
                      error) ||
        !read_vector(map, "point_mm", &space->centre, error) ||
        !read_direction(map, "up", &space->up, error) ||
        !field_require(map, "the axis", "clockwise", error) ||
        !field_flag(map, "clockwise", &is_clockwise, error)) {
        return false;
    }
    setup->is_calibrated = true;
    setup->axis = (TableAxis){space->centre, vec3d_scale(space->up, is_clockwise ? -1.0 : 1.0)};
    return field_number(map, "floor_mm", &space->floor_mm, error) &&
           field_positive(map, "radius_mm", &space->radius_mm, error) &&
           field_number(map, "sigma_mm", &setup->sigma_mm, error) &&
           field_number(map, "sigma_degrees", &setup->sigma_degrees, error) &&
           field_flag(map, "simulated", &setup->is_simulated, error);
}

bool table_setup_parse(Bytes text, TableSetup *setup, Error *error) {
    *setup = table_setup_defaults();
    Document document = {0};
    const bool parsed = document_parse_yaml(text, &document, error) &&
                        fields_check_document(&document, "turntable", TABLE_FORMAT, error) &&
                        (!node_find(document.root, "cameras") ||
                         FAIL(error, "it describes a scanner or a capture, not a turntable")) &&
                        fields_check(document.root, "a turntable", KEYS("format", "drive", "axis"), error) &&
                        read_drive(node_find(document.root, "drive"), &setup->drive, error) &&
                        read_axis(node_find(document.root, "axis"), setup, error);
    document_free(&document);
    return parsed;
}

bool table_setup_read(const char *path, TableSetup *setup, Error *error) {
    Bytes text;
    if (!file_read(path, MAX_TABLE_FILE_BYTES, &text, error)) {
        return false;
    }
    const bool parsed = table_setup_parse(text, setup, error);
    free(text.data);
    return parsed || FAIL_IN(error, "%s", path);
}

static void write_vector(FILE *stream, const char *lead, Vec3d vector) {
    fputs(lead, stream);
    yaml_write_number(stream, "[", vector.x);
    yaml_write_number(stream, ", ", vector.y);
    yaml_write_number(stream, ", ", vector.z);
    fputs("]", stream);
}

static void write_drive(FILE *stream, const TableDrive *drive) {
    fprintf(stream, "\ndrive:\n  type: %s", DRIVE_NAMES[drive->kind]);
    if (drive->port[0]) {
        yaml_write_text(stream, "\n  port: ", drive->port);
        fprintf(stream, "\n  baud: %u\n  motor: %s", drive->baud, MOTOR_NAMES[drive->motor]);
        yaml_write_number(stream, "\n  units_per_degree: ", drive->units_per_degree);
        yaml_write_number(stream, "\n  degrees_per_second: ", drive->degrees_per_second);
        yaml_write_number(stream, "\n  settle_s: ", drive->settle_s);
        yaml_write_number(stream, "\n  timeout_s: ", drive->timeout_s);
        yaml_write_text(stream, "\n  start: ", drive->start);
    }
}

static void write_axis(FILE *stream, const TableSetup *setup) {
    const TableSpace *space = &setup->space;
    write_vector(stream, "\naxis:\n  point_mm: ", space->centre);
    write_vector(stream, "\n  up: ", space->up);
    fprintf(stream, "\n  clockwise: %s", table_turns_clockwise(setup) ? "true" : "false");
    if (isfinite(space->floor_mm)) {
        yaml_write_number(stream, "\n  floor_mm: ", number_round(space->floor_mm, 3));
    }
    if (isfinite(space->radius_mm)) {
        yaml_write_number(stream, "\n  radius_mm: ", space->radius_mm);
    }
    yaml_write_number(stream, "\n  sigma_mm: ", number_round(setup->sigma_mm, 5));
    yaml_write_number(stream, "\n  sigma_degrees: ", number_round(setup->sigma_degrees, 5));
    fputs(setup->is_simulated ? "\n  simulated: true" : "", stream);
}

bool table_setup_write(const char *path, const TableSetup *setup, Error *error) {
    Output output;
    if (!table_drive_check(&setup->drive, error) || !output_open(&output, path, error)) {
        return false;
    }
    fprintf(output.stream, "format: %d", TABLE_FORMAT);
    write_drive(output.stream, &setup->drive);
    if (setup->is_calibrated) {
        write_axis(output.stream, setup);
    }
    fputs("\n", output.stream);
    return output_close(&output, true, error);
}
