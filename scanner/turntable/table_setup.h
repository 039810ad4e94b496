/* What is known of a turntable: how it is driven, and where it stands before the scanner. A plain value, and
 * its file, which docs/turntable.md describes. Lengths are millimetres in the first camera's frame. */
#pragma once

#include "base/file.h"
#include "base/vector.h"

enum {
    TABLE_FORMAT = 1,
    TABLE_TEXT_CAPACITY = 256,
    MAX_TABLE_FILE_BYTES = 1 << 16,
};

typedef enum {
    DRIVE_HAND,
    DRIVE_GCODE,
    DRIVE_SIMULATED, /* Only under a simulated scanner. */
} DriveKind;

/* As the file spells them, then NULL. */
extern const char *const DRIVE_NAMES[];
extern const char *const MOTOR_NAMES[];

typedef struct {
    DriveKind kind;
    /* The rest is for DRIVE_GCODE. */
    char port[TABLE_TEXT_CAPACITY];
    uint32_t baud;
    uint32_t motor;          /* The G-code axis, among MOTOR_NAMES. */
    double units_per_degree; /* Of that axis. Negative turns the other way. */
    double degrees_per_second;
    double settle_s;                 /* After each turn, for the part to stop swaying. */
    double timeout_s;                /* For an answer, beyond the time that a turn should take. */
    char start[TABLE_TEXT_CAPACITY]; /* Commands to send first, with semicolons between them. */
} TableDrive;

typedef struct {
    Vec3d point;
    Vec3d direction; /* Of unit length. A positive angle turns the table right-handedly about it. */
} TableAxis;

/* The upright cylinder above the table in which nothing stands but the part. */
typedef struct {
    Vec3d centre;
    Vec3d up;         /* Of unit length. */
    double floor_mm;  /* The table's surface, above the centre; minus infinity if it cannot be seen. */
    double radius_mm; /* Infinite if there is no background. */
} TableSpace;

typedef struct {
    TableDrive drive;
    bool is_calibrated; /* Only then is the rest valid. */
    bool is_simulated;  /* The scanner that measured it was. */
    TableAxis axis;
    double sigma_mm, sigma_degrees; /* Of the axis' place and direction. */
    TableSpace space;
} TableSetup;

/* Turned by hand, and not calibrated. */
TableSetup table_setup_defaults(void);

/* Refuses values out of range. It touches no hardware. */
bool table_drive_check(const TableDrive *drive, Error *error);
/* Refuses a simulated table or axis under a real scanner, and a real axis under a simulated one. */
bool table_setup_check_scanner(const TableSetup *setup, bool is_simulated, Error *error);
/* After a change of the drive: reverses the axis if the motor has been reversed. */
void table_follow_drive(TableSetup *setup, const TableDrive *before);

bool table_setup_read(const char *path, TableSetup *setup, Error *error);
bool table_setup_write(const char *path, const TableSetup *setup, Error *error);
/* As table_setup_read. Overwrites `text`. Messages name the line, but not the file. */
bool table_setup_parse(Bytes text, TableSetup *setup, Error *error);

/* Takes what the scanner sees after the table has turned by `degrees` back to where it was before. */
Pose table_unturn(TableAxis axis, double degrees);
/* Whether positive angles are, seen from above. For a calibrated table. */
bool table_turns_clockwise(const TableSetup *setup);
