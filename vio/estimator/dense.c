#include "vio/estimator/dense.h"

#include "gpu/kernel.h"

typedef double Lanes __attribute__((vector_size(32), aligned(8), may_alias));

enum {
    LANES = 4,
    CHAINS = DENSE_ALIGNMENT / LANES,
};

/* A weighted sum of rows, on which every routine here rests. */
typedef struct {
    int count;
    double weights[MAX_DENSE_ROWS];
    const double *rows[MAX_DENSE_ROWS];
} Terms;

/* to = (to + the sum) * scale */
PORTABLE void add_terms_body(double *to, const Terms *terms, double scale, int begin, int end) {
    for (int j = begin; j < end; j += DENSE_ALIGNMENT) {
        Lanes sums[CHAINS];
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            sums[c] = ((const Lanes *)(to + j))[c];
        }
        for (int k = 0; k < terms->count; k++) {
            UNROLL
            for (int c = 0; c < CHAINS; c++) {
                sums[c] += terms->weights[k] * ((const Lanes *)(terms->rows[k] + j))[c];
            }
        }
        UNROLL
        for (int c = 0; c < CHAINS; c++) {
            ((Lanes *)(to + j))[c] = sums[c] * scale;
        }
    }
}

TARGET_AVX2 static void add_terms_avx2(double *to, const Terms *terms, double scale, int begin, int end) {
    add_terms_body(to, terms, scale, begin, end);
}

static void add_terms(double *to, const Terms *terms, double scale, int begin, int end) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) {
        add_terms_body(to, terms, scale, begin, end);
        return;
    }
#endif
    add_terms_avx2(to, terms, scale, begin, end);
}

/* The first `count` rows of `rows`, each weighted by its entry in a column of `weights`. */
static void gather_terms(Terms *terms, Dense weights, int column, double sign, Dense rows, int count) {
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const double weight = dense_row(weights, k)[column];
        terms->weights[kept] = sign * weight;
        terms->rows[kept] = dense_row(rows, k);
        kept += weight != 0.0;
    }
    terms->count = kept;
}

bool dense_eliminate(Dense matrix, int pivots) {
    Terms terms;
    for (int i = 0; i < matrix.rows; i++) {
        double *row = dense_row(matrix, i);
        const int begin = i / DENSE_ALIGNMENT * DENSE_ALIGNMENT;
        gather_terms(&terms, matrix, i, -1.0, matrix, MIN(i, pivots));
        add_terms(row, &terms, 1.0, begin, matrix.stride);
        if (i < pivots) {
            if (!(row[i] > 0.0)) {
                return false;
            }
            terms.count = 0;
            add_terms(row, &terms, 1.0 / sqrt(row[i]), begin, matrix.stride);
        }
        memset(row + begin, 0, (size_t)(i - begin) * sizeof *row);
    }
    return true;
}

void dense_back_substitute(Dense factor, double *x) {
    for (int i = factor.rows - 1; i >= 0; i--) {
        const double *row = dense_row(factor, i);
        double sums[LANES] = {0};
        int j = i + 1;
        for (; j + LANES <= factor.rows; j += LANES) {
            for (int c = 0; c < LANES; c++) {
                sums[c] += row[j + c] * x[j + c];
            }
        }
        for (; j < factor.rows; j++) {
            sums[0] += row[j] * x[j];
        }
        x[i] = (x[i] - ((sums[0] + sums[1]) + (sums[2] + sums[3]))) / row[i];
    }
}

void dense_forward_substitute(Dense factor, Dense right) {
    Terms terms;
    for (int i = 0; i < factor.rows; i++) {
        gather_terms(&terms, factor, i, -1.0, right, i);
        add_terms(dense_row(right, i), &terms, 1.0 / dense_row(factor, i)[i], 0, right.stride);
    }
}

void dense_multiply_transposed(Dense product, Dense a, Dense b) {
    Terms terms;
    memset(product.values, 0, (size_t)product.rows * product.stride * sizeof(double));
    for (int i = 0; i < product.rows; i++) {
        gather_terms(&terms, a, i, 1.0, b, a.rows);
        add_terms(dense_row(product, i), &terms, 1.0, 0, b.stride);
    }
}
