/* The libraries store matrices by columns, so each of ours is their transpose. */
#include "gpu/cuda_algebra.h"

#include "base/platform.h"
#include "gpu/backend.h"
#include "gpu/cuda_driver.h"

#include <stdlib.h>

#ifdef _WIN32
static const char *const BLAS_NAMES[] = {"cublas64_13.dll", "cublas64_12.dll"};
static const char *const SOLVER_NAMES[] = {"cusolver64_12.dll", "cusolver64_11.dll"};
#else
static const char *const BLAS_NAMES[] = {"libcublas.so.13", "libcublas.so.12"};
static const char *const SOLVER_NAMES[] = {"libcusolver.so.12", "libcusolver.so.11"};
#endif

enum {
    AS_IT_IS = 0,
    TRANSPOSED = 1,
    LOWER_TRIANGLE = 0,
};

// clang-format off
#define ALGEBRA_FUNCTIONS(X) \
    X(blas, cublasCreate_v2, (CudaHandle *handle)) \
    X(blas, cublasDestroy_v2, (CudaHandle handle)) \
    X(blas, cublasSetStream_v2, (CudaHandle handle, CudaHandle stream)) \
    X(blas, cublasDgemmStridedBatched, (CudaHandle handle, int a_form, int b_form, int m, int n, int k, \
        const double *alpha, const double *a, int a_stride, long long a_step, const double *b, int b_stride, \
        long long b_step, const double *beta, double *c, int c_stride, long long c_step, int count)) \
    X(solver, cusolverDnCreate, (CudaHandle *handle)) \
    X(solver, cusolverDnDestroy, (CudaHandle handle)) \
    X(solver, cusolverDnSetStream, (CudaHandle handle, CudaHandle stream)) \
    X(solver, cusolverDnDpotrf_bufferSize, (CudaHandle handle, int triangle, int n, double *a, int stride, \
        int *work_size)) \
    X(solver, cusolverDnDpotrf, (CudaHandle handle, int triangle, int n, double *a, int stride, double *work, \
        int work_size, int *failed_pivot))
// clang-format on

struct CudaAlgebra {
#define X(library, name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
    ALGEBRA_FUNCTIONS(X)
#undef X
    Device *device;
    CudaHandle blas, solver;
    double *matrix,
        *host_matrix; /* cuSOLVER's verdict follows the last row, so that one copy fetches both. */
    double *work;
    int work_size;
};

#define CALL(algebra, error, function, ...) succeeded((algebra)->function(__VA_ARGS__), #function, error)

static bool succeeded(int status, const char *function, Error *error) {
    return status == 0 || FAIL_GPU(error, "%s failed with status %d", function, status);
}

static void *load_either(const char *const names[2]) {
    void *library = platform_load_library(names[0]);
    return library ? library : platform_load_library(names[1]);
}

static bool find_function(void *library, const char *name, void *function, Error *error) {
    void *symbol = platform_find_symbol(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol || FAIL(error, "the CUDA libraries lack %s; install those of CUDA 12 or 13", name);
}

static bool load_libraries(CudaAlgebra *algebra, Error *error) {
    void *blas = load_either(BLAS_NAMES);
    void *solver = blas ? load_either(SOLVER_NAMES) : NULL;
    if (!solver) {
        return FAIL(error, "%s is not installed", blas ? SOLVER_NAMES[0] : BLAS_NAMES[0]);
    }
    bool found = true;
#define X(library, name, parameters) found = found && find_function(library, #name, &algebra->name, error);
    ALGEBRA_FUNCTIONS(X)
#undef X
    return found;
}

static bool set_up(CudaAlgebra *algebra, int max_size, int max_stride, Error *error) {
    Device *device = algebra->device;
    if (!device_is_cuda(device)) {
        return FAIL(error, "cuBLAS and cuSOLVER need a GPU");
    }
    if (!load_libraries(algebra, error)) {
        return false;
    }
    const size_t bytes = ((size_t)max_size * max_stride + 1) * sizeof(double);
    algebra->matrix = device_alloc(device, bytes);
    algebra->host_matrix = device_alloc_pinned(device, bytes);
    CudaHandle stream = cuda_access(device).stream;
    if (!device_check(device, error) || !CALL(algebra, error, cublasCreate_v2, &algebra->blas) ||
        !CALL(algebra, error, cublasSetStream_v2, algebra->blas, stream) ||
        !CALL(algebra, error, cusolverDnCreate, &algebra->solver) ||
        !CALL(algebra, error, cusolverDnSetStream, algebra->solver, stream) ||
        !CALL(algebra, error, cusolverDnDpotrf_bufferSize, algebra->solver, LOWER_TRIANGLE, max_size,
              algebra->matrix, max_stride, &algebra->work_size)) {
        return false;
    }
    algebra->work = device_alloc(device, ((size_t)algebra->work_size + 1) * sizeof(double));
    return device_check(device, error);
}

CudaAlgebra *cuda_algebra_open(Device *device, int max_size, int max_stride, Error *error) {
    CudaAlgebra *algebra = calloc(1, sizeof *algebra);
    if (!algebra) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    algebra->device = device;
    if (!set_up(algebra, max_size, max_stride, error)) {
        cuda_algebra_close(algebra);
        return NULL;
    }
    return algebra;
}

void cuda_algebra_close(CudaAlgebra *algebra) {
    if (!algebra) {
        return;
    }
    if (algebra->blas) {
        cuda_access(algebra->device);
        algebra->cublasDestroy_v2(algebra->blas);
    }
    if (algebra->solver) {
        algebra->cusolverDnDestroy(algebra->solver);
    }
    device_free(algebra->device, algebra->matrix);
    device_free(algebra->device, algebra->host_matrix);
    device_free(algebra->device, algebra->work);
    free(algebra);
}

void cuda_algebra_gram(CudaAlgebra *algebra, const GramProduct *gram) {
    if (device_failed(algebra->device)) {
        return;
    }
    const double one = 1.0;
    const double zero = 0.0;
    const long long step = (long long)gram->rows * gram->stride;
    cuda_access(algebra->device);
    CALL(algebra, &algebra->device->error, cublasDgemmStridedBatched, algebra->blas, AS_IT_IS, TRANSPOSED,
         gram->columns, gram->columns, gram->rows, &one, gram->matrix, gram->stride, step, gram->matrix,
         gram->stride, step, &zero, gram->product, gram->product_stride,
         (long long)gram->product_stride * gram->product_stride, gram->count);
}

bool cuda_algebra_cholesky(CudaAlgebra *algebra, double *matrix, int size, int stride) {
    Device *device = algebra->device;
    const size_t count = (size_t)size * stride;
    memcpy(algebra->host_matrix, matrix, count * sizeof(double));
    algebra->host_matrix[count] = 0.0;
    device_upload(device, algebra->matrix, algebra->host_matrix, (count + 1) * sizeof(double));
    if (device_failed(device)) {
        return false;
    }
    CALL(algebra, &device->error, cusolverDnDpotrf, algebra->solver, LOWER_TRIANGLE, size, algebra->matrix,
         stride, algebra->work, algebra->work_size, (int *)(algebra->matrix + count));
    device_download(device, algebra->host_matrix, algebra->matrix, (count + 1) * sizeof(double));
    memcpy(matrix, algebra->host_matrix, count * sizeof(double));
    int failed_pivot = 0;
    memcpy(&failed_pivot, algebra->host_matrix + count, sizeof failed_pivot);
    return failed_pivot == 0 && !device_failed(device);
}
