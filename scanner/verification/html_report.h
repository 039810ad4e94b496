/* A verification as one HTML page, which holds no script and loads nothing. */
#pragma once

#include "base/html.h"
#include "scanner/verification/verification.h"

bool html_report_write(const char *path, const Verification *verification, const ReportHeading *heading,
                       Error *error);
