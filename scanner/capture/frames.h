/* Finding, decoding and checking the frames of a capture. */
#pragma once

#include "base/names.h"
#include "scanner/capture/capture.h"

/* Fills the frames of a capture that has its sequence and camera count. `patterns`, one for each camera,
 * start from `folder`. The caller frees the capture whatever the outcome. */
bool frames_read(const char *folder, const Names *patterns, Capture *capture, Error *error);

/* The first frame that is not skipped: it has the size and depth of them all. NULL if there is none. */
const Image *frames_sample(const Capture *capture, int camera);
