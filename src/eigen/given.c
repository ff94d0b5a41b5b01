#include "eigen/given.h"

#include <inttypes.h>

#include "eigen/symmetry.h"
#include "matrix/cholesky.h"

/* With a unit diagonal, C counts as definite if its eigenvalues are above LEAST_EIGENVALUE, and as
 * singular if they are above minus half the ridge that it then gets. */
static const double LEAST_EIGENVALUE = 1e-12;
static const double RIDGE = 1e-9;
static const double FLOAT32_RIDGE = 1e-4;

/* out[j] = factor M_ij unit[j] */
static void read_row(const pc_source *M, const double *unit, int64_t i, double factor, double *out)
{
    if (!M->is_sparse) {
        pc_kernel()->scale(M->n, factor, &(pc_column){M->dense.type, pc_line(M, i), 0, unit}, out);
        return;
    }
    const pc_csc *X = &M->sparse.csc;
    CLEAR(out, M->n);
    for (int64_t k = X->starts[i]; k < X->starts[i + 1]; k++)
        out[X->indices[k]] = factor * (X->values[k] * unit[X->indices[k]]);
}

static bool given_rows(const pc_pencil *pencil, const int64_t *indices, int64_t count,
                       double *const *A, double *const *C)
{
    const pc_given *given = (const pc_given *)pencil;
    for (int64_t k = 0; k < count; k++) {
        int64_t i = indices[k];
        read_row(&given->A, pencil->unit, i, pencil->unit[i] / pencil->value_unit, A[k]);
        A[k][i] = pencil->diagonal[i];
        if (pencil->has_c) {
            read_row(&given->C, pencil->unit, i, pencil->unit[i], C[k]);
            C[k][i] = 1;
        }
    }
    return true;
}

static void multiply_by(const pc_source *M, const double *unit, const pc_point *point,
                        double divisor, double *out)
{
    enum { GROUP = 16 };
    const pc_csc *X = &M->sparse.csc;
    CLEAR(out, M->n);
    for (int64_t first = 0; first < point->count; first += GROUP) {
        const void *lines[GROUP];
        double coef[GROUP];
        pc_vectors group = {M->dense.type, min_int(GROUP, point->count - first), lines, NULL};
        for (int64_t k = 0; k < group.count; k++) {
            int64_t i = point->at[first + k];
            coef[k] = point->x[first + k] * (unit[i] / divisor);
            if (!M->is_sparse)
                lines[k] = pc_line(M, i);
            else
                for (int64_t e = X->starts[i]; e < X->starts[i + 1]; e++)
                    out[X->indices[e]] += coef[k] * X->values[e];
        }
        if (!M->is_sparse)
            pc_kernel()->combine(M->n, &group, NULL, coef, 1, out, 0);
    }
    for (int64_t j = 0; j < M->n; j++)
        out[j] *= unit[j];
}

static bool given_multiply(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx)
{
    const pc_given *given = (const pc_given *)pencil;
    multiply_by(&given->A, pencil->unit, point, pencil->value_unit, Ax);
    if (!pencil->has_c)
        return true;
    multiply_by(&given->C, pencil->unit, point, 1, Cx);
    for (int64_t k = 0; k < point->count; k++)
        Cx[point->at[k]] += (1 - given->c_diagonal[point->at[k]]) * point->x[k];
    return true;
}

/* The lower triangle decides, as the matrix may be symmetric only to rounding. */
static void read_block(const pc_source *M, const double *unit, double divisor,
                       const int64_t *variables, int64_t count, double *out, int64_t step)
{
    for (int64_t a = 0; a < count; a++) {
        const void *line = pc_line(M, variables[a]);
        double factor = unit[variables[a]] / divisor;
        for (int64_t b = 0; b < a; b++)
            out[b * step + a] = out[a * step + b] =
                factor * (pc_element(M->dense.type, line, variables[b]) * unit[variables[b]]);
    }
}

static bool given_block(const pc_pencil *pencil, const int64_t *variables, int64_t count, double *A,
                        double *C, int64_t step)
{
    const pc_given *given = (const pc_given *)pencil;
    read_block(&given->A, pencil->unit, pencil->value_unit, variables, count, A, step);
    if (C)
        read_block(&given->C, pencil->unit, 1, variables, count, C, step);
    for (int64_t a = 0; a < count; a++) {
        A[a * (step + 1)] = pencil->diagonal[variables[a]];
        if (C)
            C[a * (step + 1)] = 1;
    }
    return true;
}

typedef struct {
    const pc_given *given;
    double diagonal;
} shifted_c;

static void shifted_entries(const void *arg, int64_t member, const int64_t *members, int64_t count,
                            double *row)
{
    const shifted_c *c = arg;
    const pc_source *C = &c->given->C;
    const double *unit = c->given->pencil.unit;
    bool by_rows = !C->is_sparse && C->dense.row_major;
    for (int64_t k = 0; k + 1 < count; k++) {
        int64_t j = members[k];
        row[k] =
            pc_source_entry(C, by_rows ? member : j, by_rows ? j : member) * unit[j] * unit[member];
    }
    row[count - 1] = c->diagonal;
}

/* Whether the scaled C, with the given diagonal, has a Cholesky factor. */
static bool has_factor(const pc_given *given, double diagonal, bool *has)
{
    enum { STAGE = 192 };
    pauca_context *ctx = given->pencil.ctx;
    int64_t n = given->pencil.n;
    pc_cholesky factor = {0};
    bool ok = pc_check_memory(ctx, 4 * (double)n * (double)n, "checking that C is definite",
                              "turn check_definite off if it surely is") &&
              pc_cholesky_reserve(ctx, &factor, n);
    *has = true;
    for (int64_t first = 0; ok && *has && first < n; first += STAGE) {
        int64_t stage[STAGE];
        int64_t count = min_int(STAGE, n - first);
        for (int64_t k = 0; k < count; k++)
            stage[k] = first + k;
        ok = pc_cholesky_append(ctx, &factor, stage, count, (pc_admission){0, DBL_EPSILON},
                                shifted_entries, &(shifted_c){given, diagonal});
        *has = factor.count == first + count;
    }
    pc_cholesky_free(&factor);
    return ok;
}

/* That spares a large sparse C its dense factor. */
static bool is_diagonally_dominant(const pc_given *given)
{
    const pc_csc *X = &given->C.sparse.csc;
    const double *unit = given->pencil.unit;
    for (int64_t j = 0; given->C.is_sparse && j < X->cols; j++) {
        double sum = 0;
        for (int64_t k = X->starts[j]; k < X->starts[j + 1]; k++)
            sum += X->indices[k] == j ? 0 : fabs(X->values[k]) * unit[X->indices[k]] * unit[j];
        if (sum > 1 - LEAST_EIGENVALUE)
            return false;
    }
    return given->C.is_sparse;
}

static bool choose_ridge(pc_given *given, double ridge)
{
    bool has = is_diagonally_dominant(given);
    if (!has && !has_factor(given, 1 - LEAST_EIGENVALUE, &has))
        return false;
    if (has)
        return true;
    given->ridge = ridge;
    return has_factor(given, 1 + ridge / 2, &has) &&
           (has || pc_fail(given->pencil.ctx, PAUCA_INVALID_DATA,
                           "C is indefinite, but must be positive definite or semidefinite"));
}

/* A zero on C's diagonal takes its ridge from the mean of the others. */
static bool open_c(pc_given *given, pauca_type type, bool check_definite)
{
    pc_pencil *pencil = &given->pencil;
    int64_t n = pencil->n;
    double ridge = type == PAUCA_FLOAT32 ? FLOAT32_RIDGE : RIDGE;
    double mean = 0;
    for (int64_t i = 0; i < n; i++) {
        double entry = given->c_diagonal[i] = pc_source_entry(&given->C, i, i);
        if (!isfinite(entry))
            return pc_fail(pencil->ctx, PAUCA_INVALID_DATA,
                           "C contains %s on its diagonal, at row %" PRId64 " (counting from 0)",
                           isnan(entry) ? "NaN" : "infinity", i);
        if (entry < 0)
            return pc_fail(pencil->ctx, PAUCA_INVALID_DATA,
                           "C is indefinite, but must be positive definite or semidefinite: its "
                           "diagonal has %g at row %" PRId64 " (counting from 0)",
                           entry, i);
        mean += entry / (double)n;
    }
    if (mean == 0)
        return pc_fail(pencil->ctx, PAUCA_INVALID_DATA,
                       "C has only zeros on its diagonal, but must be positive definite");
    bool has_zero = false;
    for (int64_t i = 0; i < n; i++) {
        double entry = given->c_diagonal[i];
        has_zero |= entry == 0;
        pencil->unit[i] = entry == 0 ? 1 / sqrt(ridge) / sqrt(mean) : 1 / sqrt(entry);
    }
    pc_inspection found;
    if (!pc_inspect(pencil->ctx, &given->C, type, pencil->unit, &found))
        return false;
    given->checksum = found.checksum;
    pencil->has_c = !pc_is_diagonal(&given->C);
    if (pencil->has_c && check_definite && !choose_ridge(given, ridge))
        return false;
    given->ridge = has_zero ? ridge : given->ridge;
    for (int64_t i = 0; i < n; i++) {
        bool has_own = given->c_diagonal[i] > 0;
        pencil->unit[i] /= has_own ? sqrt(1 + given->ridge) : 1;
        given->c_diagonal[i] = has_own / (1 + given->ridge);
    }
    return true;
}

static bool open_square(pauca_context *ctx, const pauca_matrix *M, const char *name, int64_t n,
                        pc_source *source)
{
    if (!pc_is_dense(M) && M->layout != PAUCA_CSC && M->layout != PAUCA_CSR)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "%s must be dense or sparse, not an operator",
                       name);
    if (M->rows != n || M->cols != n)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "%s is %" PRId64 " x %" PRId64 ", but must be square, %" PRId64
                       " x %" PRId64,
                       name, M->rows, M->cols, n, n);
    bool ok = pc_source_open(ctx, M, source);
    source->name = name;
    return ok;
}

bool pc_given_open(pc_given *given, pauca_context *ctx, const pauca_matrix *A,
                   const pauca_matrix *C, const pauca_eig_options *options)
{
    pc_pencil *pencil = &given->pencil;
    int64_t n = A->cols;
    if (!open_square(ctx, A, "A", n, &given->A) || (C && !open_square(ctx, C, "C", n, &given->C)) ||
        !pc_pencil_init(pencil, ctx, n) || !NEW(ctx, given->c_diagonal, n))
        return false;
    for (int64_t i = 0; i < n; i++)
        pencil->unit[i] = 1;
    pc_inspection found;
    if ((C && !open_c(given, C->type, options->check_definite)) ||
        !pc_inspect(ctx, &given->A, A->type, pencil->unit, &found))
        return false;
    given->checksum = 3 * given->checksum + found.checksum;

    /* A power of two changes no digit. */
    double scale =
        found.size > 1e-300 ? ldexp(1, ilogb(found.size)) : (found.size > 0 ? 0x1p-990 : 1);
    pencil->value_unit = options->largest ? scale : -scale;
    pencil->size = found.size / scale;
    pencil->noise = found.asymmetry / scale;
    for (int64_t i = 0; i < n; i++)
        pencil->diagonal[i] = pc_source_entry(&given->A, i, i) * pencil->unit[i] * pencil->unit[i] /
                              pencil->value_unit;
    pencil->rows = given_rows;
    pencil->multiply = given_multiply;
    pencil->block = given->A.is_sparse || given->C.is_sparse ? NULL : given_block;
    pencil->cost.entry = 2 * (1 + pencil->has_c);
    pencil->cost.row = 30 + 0.3 * (double)(n * (1 + pencil->has_c));
    pencil->cost.term = given->A.is_sparse ? 10 + (double)given->A.sparse.csc.starts[n] / (double)n
                                           : pencil->cost.row / 2;
    return true;
}

void pc_given_close(pc_given *given)
{
    pc_pencil_free(&given->pencil);
    pc_source_close(&given->A);
    pc_source_close(&given->C);
    free(given->c_diagonal);
}
