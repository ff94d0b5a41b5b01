/* The circulant metrics, and the way in to the factored ones. */
#include "splitting/metric.h"

#include "core/numbers.h"
#include "core/random.h"

enum { PROBES = 48 };

static bool is_factored(const pc_metric *m)
{
    return m->kind == METRIC_ROWS || m->kind == METRIC_COLUMNS;
}

/* A circulant's eigenvalues are the spectrum of its first column. */
static void find_exact_eigenvalues(pc_metric *m)
{
    pc_linear *A = m->A;
    double *column = pc_vector(A->backend, A->rows, NULL);
    double *row = pc_vector(A->backend, A->cols, NULL);
    if (!row)
        return;
    pc_copy(A->backend, column, &(double){1}, 1);
    A->adjoint(A, 1, column, row);
    A->forward(A, 1, row, column);
    PC_RUN(A->backend, transform, &(pc_transform){A->grid, 1, false, column, m->multipliers});
    pc_backend_release(A->backend, column);
    pc_backend_release(A->backend, row);
}

/* The nearest circulant's are the columns' total power at each frequency, over the rows. Where the
 * columns are costly to form, their sums with random signs have the same power on average, and the
 * search for kappa makes up for the error. */
static void find_nearest_eigenvalues(pc_metric *m)
{
    pc_linear *A = m->A;
    pc_backend *backend = A->backend;
    bool exact = A->stored && !A->stored->X->is_sparse && !backend->is_device;
    int64_t total = exact ? A->cols : PROBES;
    int64_t width = min_int(total, 1 + (1 << 18) / (exact ? A->rows : A->rows + A->cols));
    int64_t length = pc_frequencies(A->grid);
    double *columns = pc_vector(backend, width * A->rows, NULL);
    double *spectra = pc_vector(backend, width * 2 * length, NULL);
    double *probes = exact ? NULL : pc_vector(backend, width * A->cols, NULL);
    double *signs = NULL;
    uint64_t state = 0;
    bool ok = exact || NEW(backend->ctx, signs, width * A->cols);
    for (int64_t first = 0; ok && first < total && pc_alive(backend->ctx); first += width) {
        int64_t count = min_int(width, total - first);
        if (exact) {
            pc_design_columns(A->stored, first, count, columns);
        } else {
            for (int64_t k = 0; k < count * A->cols; k++)
                signs[k] = (double)(next_random(&state) >> 63) * 2 - 1;
            pc_copy(backend, probes, signs, count * A->cols);
            A->forward(A, count, probes, columns);
        }
        PC_RUN(backend, transform, &(pc_transform){A->grid, count, false, columns, spectra});
        PC_RUN(backend, multiply_spectra,
               &(pc_spectra){SPECTRA_POWER, length, count, spectra, NULL, m->multipliers});
    }
    PC_RUN(backend, map,
           &(pc_map){MAP_COMBINE, 2 * length, 1, m->multipliers, .in = {m->multipliers},
                     .s = {1 / (double)(A->rows * (exact ? 1 : PROBES))}});
    free(signs);
    pc_backend_release(backend, columns);
    pc_backend_release(backend, spectra);
    pc_backend_release(backend, probes);
}

bool pc_metric_init(pc_metric *m, pc_linear *A, pc_metric_kind kind, int64_t capacity)
{
    *m = (pc_metric){kind, A, kind == METRIC_COLUMNS ? A->cols : A->rows, 1};
    if (is_factored(m))
        return pc_factor_init(m);
    int64_t size = 2 * pc_frequencies(A->grid);
    m->multipliers = pc_vector(A->backend, size, NULL);
    m->spectra = pc_vector(A->backend, capacity * size, NULL);
    if (!m->spectra || !NEW(A->backend->ctx, m->eigenvalues, 2 * size))
        return false;
    (kind == METRIC_CIRCULANT ? find_exact_eigenvalues : find_nearest_eigenvalues)(m);
    pc_copy(A->backend, m->eigenvalues, m->multipliers, size);
    return pc_backend_ok(A->backend);
}

void pc_metric_free(pc_metric *m)
{
    free(m->gram.values);
    pc_cholesky_free(&m->factor);
    free(m->eigenvalues);
}

static void prepare_multipliers(pc_metric *m)
{
    int64_t size = 2 * pc_frequencies(m->A->grid);
    double *multipliers = m->eigenvalues + size;
    for (int64_t f = 0; f < size; f += 2) {
        multipliers[f] =
            1 / ((double)m->size * (1 + m->shift + m->prepared * max_real(m->eigenvalues[f], 0)));
        multipliers[f + 1] = 0;
    }
    pc_copy(m->A->backend, m->multipliers, multipliers, size);
}

void pc_metric_solve(pc_metric *m, double rho, int64_t count, const double *in, double *out)
{
    pc_backend *backend = m->A->backend;
    if (m->prepared != rho * m->kappa) {
        m->prepared = rho * m->kappa;
        (is_factored(m) ? pc_factor_prepare : prepare_multipliers)(m);
    }
    if (is_factored(m)) {
        pc_factor_solve(m, count, in, out);
        return;
    }
    pc_extent grid = m->A->grid;
    PC_RUN(backend, transform, &(pc_transform){grid, count, false, (double *)in, m->spectra});
    PC_RUN(backend, multiply_spectra,
           &(pc_spectra){SPECTRA_FILTER, pc_frequencies(grid), count, m->spectra, m->multipliers,
                         m->spectra});
    PC_RUN(backend, transform, &(pc_transform){grid, count, true, m->spectra, out});
}
