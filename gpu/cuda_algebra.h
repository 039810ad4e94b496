/* Dense algebra in double precision by cuBLAS and cuSOLVER, which are loaded at run time. Matrices are stored
 * by rows. Work is queued on the device's compute stream, and fails as the device's other work does. */
#pragma once

#include "gpu/device.h"

typedef struct CudaAlgebra CudaAlgebra;

/* At A, for `count` matrices that follow each other in device memory, as their square products do. */
typedef struct {
    const double *matrix;
    int rows, columns, stride;
    double *product;
    int product_stride;
    int count;
} GramProduct;

/* For systems of up to `max_size` unknowns, whose rows are up to `max_stride` apart. NULL, with the reason,
 * if the device is no GPU or a library is absent; the device stays usable. */
CudaAlgebra *cuda_algebra_open(Device *device, int max_size, int max_stride, Error *error);
/* Accepts NULL. */
void cuda_algebra_close(CudaAlgebra *algebra);

void cuda_algebra_gram(CudaAlgebra *algebra, const GramProduct *gram);

/* Replaces the upper triangle of a symmetric matrix in host memory by U, where A = Ut U. False if it is not
 * positive definite. */
bool cuda_algebra_cholesky(CudaAlgebra *algebra, double *matrix, int size, int stride);
