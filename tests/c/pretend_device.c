#include "pretend_device.h"

#include <string.h>

#include "backend/host.h"

double device_gain = 1;

static void multiply(pc_backend *backend, const pc_product *job)
{
    (void)backend;
    int64_t results = job->transposed ? job->cols : job->rows;
    int64_t terms = job->transposed ? job->rows : job->cols;
    for (int64_t t = 0; t < job->count; t++) {
        for (int64_t i = 0; i < results; i++) {
            double sum = 0;
            for (int64_t k = 0; k < terms; k++)
                sum += job->A[job->transposed ? i * job->rows + k : k * job->rows + i] *
                       job->in[t * job->in_step + k];
            double *out = job->out + t * job->out_step + i;
            *out = device_gain * sum + (job->adding ? *out : 0);
        }
    }
}

static void sparse_dots(pc_backend *backend, const pc_csc *X, int64_t count, const double *in,
                        double *out)
{
    (void)backend;
    for (int64_t t = 0; t < count; t++) {
        for (int64_t j = 0; j < X->cols; j++) {
            double sum = 0;
            for (int64_t k = X->starts[j]; k < X->starts[j + 1]; k++)
                sum += X->values[k] * in[t * X->rows + X->indices[k]];
            out[t * X->cols + j] = device_gain * sum;
        }
    }
}

static void gather(pc_backend *backend, const double *A, int64_t rows, const int64_t *columns,
                   int64_t count, double *out)
{
    (void)backend;
    for (int64_t k = 0; k < count; k++)
        memcpy(out + k * rows, A + columns[k] * rows, (size_t)rows * sizeof *A);
}

static void solve(pc_backend *backend, const double *L, int64_t size, double *X)
{
    (void)backend;
    for (double *x = X; x < X + size * size; x += size) {
        for (int64_t i = 0; i < size; i++) {
            for (int64_t k = 0; k < i; k++)
                x[i] -= L[i * size + k] * x[k];
            x[i] /= L[i * size + i];
        }
        for (int64_t i = size - 1; i >= 0; i--) {
            for (int64_t k = i + 1; k < size; k++)
                x[i] -= L[k * size + i] * x[k];
            x[i] /= L[i * size + i];
        }
    }
}

static void correlate(pc_backend *backend, const pc_correlation *job)
{
    pc_host_correlate(backend, job);
    int64_t points = pc_volume(job->stencil->shape);
    for (int64_t k = 0; k < points * (job->planes ? job->stencil->filter_count : 1); k++)
        (job->planes ? job->planes : job->strength)[k] *= device_gain;
}

/* NOLINTNEXTLINE: the linker chooses the name */
bool __wrap_pc_open_cuda(pc_backend *backend)
{
    static pc_operations operations;
    if (!pc_open_host(backend))
        return false;
    operations = *backend->run;
    operations.multiply = multiply;
    operations.sparse_dots = sparse_dots;
    operations.gather = gather;
    operations.solve = solve;
    operations.correlate = correlate;
    backend->run = &operations;
    return true;
}
