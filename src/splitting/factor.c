/* The metrics that keep a Gram matrix, of the rows or the columns, and a factor of I + rho G. */
#include "core/numbers.h"
#include "core/threads.h"
#include "splitting/metric.h"

/* A band of a panel's rows stays in the first cache while the others stream past it. */
enum { PANEL = 256, PANEL_STEP = PANEL + 8, BAND = 12 };

typedef struct {
    const pc_gram *gram;
    const double *columns;
    double *panel; /* the same, row by row */
    const void **rows;
    int64_t width;
} panel_job;

static void transpose_band(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const panel_job *job = arg;
    int64_t n = job->gram->count;
    for (int64_t k = 0; k < job->width; k++)
        for (int64_t i = task * 16; i < min_int((task + 1) * 16, n); i++)
            job->panel[i * PANEL_STEP + k] = job->columns[k * n + i];
}

/* Adds the panel's products to a band of rows, as far as the diagonal. */
static void add_band(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const panel_job *job = arg;
    int64_t n = job->gram->count;
    int64_t first = (divide_up(n, BAND) - 1 - task) * BAND; /* the longest go first */
    int64_t height = min_int(BAND, n - first);
    const double *band[BAND];
    for (int64_t i = 0; i < height; i++)
        band[i] = job->rows[first + i];
    pc_kernel()->cross(job->width, &(pc_vectors){PAUCA_FLOAT64, first + height, job->rows, NULL},
                       band, height, 1, pc_gram_row(job->gram, first), 1, job->gram->step);
}

static bool gram_of_rows(const pc_design *design, const pc_gram *gram)
{
    pauca_context *ctx = design->ctx;
    int64_t n = design->n;
    double *columns = NULL;
    panel_job job = {gram};
    bool ok = NEW(ctx, columns, PANEL * n) && NEW(ctx, job.panel, PANEL_STEP * n) &&
              NEW(ctx, job.rows, n);
    job.columns = columns;
    for (int64_t i = 0; ok && i < n; i++)
        job.rows[i] = job.panel + i * PANEL_STEP;
    for (int64_t first = 0; ok && first < design->p; first += PANEL) {
        job.width = min_int(PANEL, design->p - first);
        double elements = (double)(n * job.width);
        ok = pc_design_columns(design, first, job.width, columns) &&
             pc_parallel_for(ctx, divide_up(n, 16), elements, 0, transpose_band, &job) &&
             pc_parallel_for(ctx, divide_up(n, BAND), 0.015 * (double)n * elements, 0, add_band,
                             &job);
    }
    free(columns);
    free(job.panel);
    free((void *)job.rows);
    return ok;
}

/* From the images of unit vectors. */
static bool gram_by_products(pc_metric *m)
{
    pc_linear *A = m->A;
    pc_backend *backend = A->backend;
    bool of_rows = m->kind == METRIC_ROWS;
    int64_t size = m->size;
    int64_t other = of_rows ? A->cols : A->rows;
    int64_t width = min_int(size, backend->is_device ? 1 + (1 << 26) / (size + other) : 8);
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
    double since = pc_now();
    bool ok = NEW_ZEROS(backend->ctx, m->gram.values, m->size * m->gram.step) &&
              (by_panels ? gram_of_rows(design, &m->gram) : gram_by_products(m));
    pc_charge(backend->ctx, PHASE_GRAM, since);
    return ok;
}

static void shifted_entries(const void *arg, int64_t member, const int64_t *members, int64_t count,
                            double *row)
{
    (void)members; /* they are 0, 1, 2, ... */
    const pc_metric *m = arg;
    pc_kernel()->scale(count, m->prepared,
                       &(pc_column){PAUCA_FLOAT64, pc_gram_row(&m->gram, member), 0, NULL}, row);
    row[member] += 1;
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
    if (pc_backend_ok(backend))
        pc_parallel_for(backend->ctx, count, 0.1 * (double)(count * size * size), 0, solve_one,
                        &(solve_job){&m->factor, out});
}
