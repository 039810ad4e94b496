/* How far an estimated path lies from the true one, from running sums. */
#pragma once

#include "base/vector.h"

/* Start from {0}. */
typedef struct {
    uint64_t count;
    Vec3d mean, true_mean;
    double spread, true_spread; /* Sums of squares about the means, */
    Mat3d products;             /* and of the estimate's coordinates (rows) times the truth's. */
} PathSums;

void path_sums_add(PathSums *sums, Vec3d estimate, Vec3d truth);

typedef struct {
    double ate_m; /* The RMS distance after the best rigid alignment. NaN for fewer than 3 poses. */
    double scale; /* The factor that would fit the estimate best. NaN unless both move by a centimetre. */
    Pose truth_from_estimate;
} PathError;

PathError path_error(const PathSums *sums);
