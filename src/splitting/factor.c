/* The metrics that keep a Gram matrix, of the rows or the columns, and a factor of I + rho G. */
#include "core/numbers.h"
#include "core/threads.h"
#include "splitting/metric.h"
#include "splitting/row_gram.h"

/* From this size on, AA' is first formed from rounded values. */
enum { LEAST_ROUGH_SIZE = 256 };

/* With A = R + E, AA' is at most (1 + MARGIN) RR' + (1 + 1 / MARGIN) |E|^2 I. */
static const double MARGIN = 0.03;

/* From the images of unit vectors. */
static bool gram_by_products(pc_metric *m)
{
    pc_linear *A = m->A;
    pc_backend *backend = A->backend;
    bool of_rows = m->kind == METRIC_ROWS;
    int64_t size = m->size;
    int64_t other = of_rows ? A->cols : A->rows;
    int64_t width = min_int(size, backend->is_device ? 1 + (1 << 26) / (size + other) : 8);
    double since = pc_now();
    CLEAR(m->gram.values, size * size);
    double *lines = pc_vector(backend, width * size, NULL);
    double *between = pc_vector(backend, width * other, NULL);
    for (int64_t first = 0; first < size && pc_alive(backend->ctx); first += width) {
        int64_t count = min_int(width, size - first);
        double *rows = pc_gram_row(&m->gram, first);
        for (int64_t t = 0; t < count; t++)
            rows[t * size + first + t] = 1;
        pc_copy(backend, lines, rows, count * size);
        (of_rows ? A->adjoint : A->forward)(A, count, lines, between);
        (of_rows ? A->forward : A->adjoint)(A, count, between, lines);
        pc_copy(backend, rows, lines, count * size);
    }
    pc_backend_release(backend, lines);
    pc_backend_release(backend, between);
    pc_charge(backend->ctx, PHASE_GRAM, since);
    return pc_backend_ok(backend);
}

bool pc_factor_init(pc_metric *m)
{
    pc_backend *backend = m->A->backend;
    const pc_design *design = backend->is_device ? NULL : m->A->stored;
    double size = (double)m->size;
    m->iterations_per_change = (int64_t)(size * size / (30 * (double)(m->A->rows + m->A->cols)));
    if (backend->is_device) {
        m->triangle = pc_vector(backend, m->size * m->size, NULL);
        m->inverse = pc_vector(backend, m->size * m->size, NULL);
        m->iterations_per_change *= 10;
    }
    if (design && m->kind == METRIC_COLUMNS)
        return pc_gram_of_all(design, &m->gram);
    bool by_panels = design && !design->X->is_sparse;
    m->gram.count = m->size;
    m->gram.step = by_panels ? round_up(m->size, 16) + 8 : m->size;
    if (!NEW(backend->ctx, m->gram.values, m->size * m->gram.step))
        return false;
    if (by_panels)
        return pc_gram_of_rows(design, &m->gram, m->size >= LEAST_ROUGH_SIZE ? &m->rounding : NULL);
    return gram_by_products(m);
}

/* The part of I + rho M that covers the rounding. */
static double cover(const pc_metric *m)
{
    return m->prepared * (1 + 1 / MARGIN) * m->rounding;
}

static void shifted_entries(const void *arg, int64_t member, const int64_t *members, int64_t count,
                            double *row)
{
    (void)members; /* they are 0, 1, 2, ... */
    const pc_metric *m = arg;
    pc_kernel()->scale(count, m->prepared * (m->rounding > 0 ? 1 + MARGIN : 1),
                       &(pc_column){PAUCA_FLOAT64, pc_gram_row(&m->gram, member), 0, NULL}, row);
    row[member] += 1 + cover(m);
}

static void invert_on_device(pc_metric *m)
{
    pc_backend *backend = m->A->backend;
    int64_t size = m->size;
    double *square = NULL;
    if (!NEW_ZEROS(backend->ctx, square, size * size))
        return;
    for (int64_t i = 0; i < size; i++)
        square[i * size + i] = 1;
    pc_copy(backend, m->inverse, square, size * size);
    for (int64_t i = 0; i < size; i++)
        COPY(square + i * size, pc_cholesky_row(&m->factor, i), i + 1);
    pc_copy(backend, m->triangle, square, size * size);
    PC_RUN(backend, solve, m->triangle, size, m->inverse);
    free(square);
}

void pc_factor_prepare(pc_metric *m)
{
    pc_backend *backend = m->A->backend;
    int64_t *all = NULL;
    if (cover(m) > 1) { /* it would slow the steps */
        m->rounding = 0;
        pc_gram_of_rows(m->A->stored, &m->gram, NULL);
    }
    if (!NEW(backend->ctx, all, m->size))
        return;
    for (int64_t k = 0; k < m->size; k++)
        all[k] = k;
    m->factor.count = 0;
    if (pc_cholesky_append(backend->ctx, &m->factor, all, m->size, (pc_admission){m->size, 0},
                           shifted_entries, m) &&
        backend->is_device)
        invert_on_device(m);
    free(all);
}

typedef struct {
    const pc_cholesky *factor;
    double *vectors;
} solve_job;

static void solve_one(void *arg, int64_t t, void *scratch)
{
    (void)scratch;
    const solve_job *job = arg;
    pc_cholesky_solve(job->factor, job->vectors + t * job->factor->count);
}

void pc_factor_solve(pc_metric *m, int64_t count, const double *in, double *out)
{
    pc_backend *backend = m->A->backend;
    int64_t size = m->size;
    if (backend->is_device) {
        PC_RUN(backend, multiply,
               &(pc_product){m->inverse, size, size, count, true, false, in, out, size, size});
        return;
    }
    pc_copy(backend, out, in, count * size);
    if (pc_backend_ok(backend) && count == 1)
        pc_cholesky_solve_shared(backend->ctx, &m->factor, out);
    else if (pc_backend_ok(backend))
        pc_parallel_for(backend->ctx, count, 0.1 * (double)(count * size * size), 0, solve_one,
                        &(solve_job){&m->factor, out});
}
