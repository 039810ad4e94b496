/* The host's dense algebra, vectorised. Matrices are stored by rows, whose strides are multiples of
 * DENSE_ALIGNMENT. Of a symmetric one only the upper triangle counts; the rest must be finite. */
#pragma once

#include <stdbool.h>

enum {
    DENSE_ALIGNMENT = 16,
    MAX_DENSE_ROWS = 384,
};

typedef struct {
    double *values;
    int rows;
    int stride; /* All of it is worked on, so columns past `rows` serve as right-hand sides. */
} Dense;

static inline int dense_stride(int columns) {
    return (columns + DENSE_ALIGNMENT - 1) / DENSE_ALIGNMENT * DENSE_ALIGNMENT;
}

static inline double *dense_row(Dense matrix, int row) {
    return matrix.values + (long long)row * matrix.stride;
}

/* Cholesky's elimination of the first `pivots` unknowns: their rows become those of U, where A = Ut U, and
 * the other rows the Schur complement. It skips zeros, so a band costs only its width. False unless the
 * pivots are positive. */
bool dense_eliminate(Dense matrix, int pivots);

/* Solves U x = b in place. */
void dense_back_substitute(Dense factor, double *x);

/* Solves Ut X = B in place. */
void dense_forward_substitute(Dense factor, Dense right);

/* product = At B, with as many rows as `product` has. */
void dense_multiply_transposed(Dense product, Dense a, Dense b);
