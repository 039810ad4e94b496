/* The panels for cameras and a projector. */
#pragma once

#include "app/gui/gui.h"

/* setup_form.c */

void draw_setup_form(Gui *gui, Rect *column);
/* Those rows of it that calibrating needs too. */
void draw_exposure_rows(Gui *gui, Rect *column);
/* Gives the form's set-up to the model. */
void apply_setup(Gui *gui);

/* setup_hardware.c */

/* These two are true if they changed the set-up. */
bool draw_camera_rows(Gui *gui, Rect *column);
bool draw_projector_rows(Gui *gui, Rect *column);

/* setup_sensor.c */

/* True if it changed the camera. */
bool draw_sensor_rows(Gui *gui, Rect *column, CameraSetup *camera);

/* setup_fields.c. Each cuts a row, and is true when the operator has given a new value. */

bool text_row(Gui *gui, Rect *column, const char *name, const char *tooltip, const char *hint, char *text,
              size_t capacity);
bool number_row(Gui *gui, Rect *column, const char *name, const char *tooltip, double *value);
/* From 1 to `most` numbers, with commas between them. */
bool numbers_row(Gui *gui, Rect *column, const char *name, const char *tooltip, double *values,
                 uint32_t *count, uint32_t most);
/* Cuts one of `count` buttons that share what is left of the row. */
bool shared_button(Rect *row, int count, const char *text, const char *tooltip);

/* scanner_panel.c */

/* By SourceKind, then NULL. */
extern const char *const SOURCE_TITLES[];

/* These two are true if they changed something. */
bool draw_simulated_cameras(SourceSettings *source, Rect *column);
bool draw_patterns_row(Rect *column, char patterns[SETUP_WORD_CAPACITY]);

/* live_view.c */

/* Tells the model whether the live view is looked at. Call it before the frame's command runs. */
void follow_live_view(Gui *gui);
void draw_live_controls(Gui *gui, Rect area);
void draw_live_view(Gui *gui, Rect area);

/* wizard.c */

void open_wizard(Gui *gui);
void capture_pose(Gui *gui);
/* Captures and solves by itself, where that is due. Call it in every frame. */
void follow_wizard(Gui *gui);
void draw_wizard(Gui *gui, Rect *column);

/* pose_watch.c */

/* Captures a pose if the board has come to rest in a new place. */
void watch_for_pose(Gui *gui);

/* turntable_page.c */

/* Cuts its button from the right of the row. */
void draw_turntable_opener(Gui *gui, Rect *heading_row);
/* Opens the page when the operator is needed, and chooses a round's views. Call it in every frame. */
void follow_turntable(Gui *gui);
void draw_turntable_page(Gui *gui, Rect *column);

/* accuracy.c */

/* The artefacts' sizes and the limits are the same every day, so they are kept from one start to the next.
 * They are recalled only into a form that has none. */
void recall_verify_limits(Gui *gui);
void remember_verify_limits(Gui *gui);
void draw_accuracy(Gui *gui, Rect *column);
