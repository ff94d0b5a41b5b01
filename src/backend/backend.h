/* Where the splitting solvers' vectors live and their operations run: the processor, or a device.
 *
 * Solvers never read a back end's memory, but copy from it. An operation may return before it has
 * run, and only a copy to the host waits. After a failure, which the context keeps, operations do
 * nothing, so a loop need only ask pc_alive once in each turn. */
#ifndef PAUCA_BACKEND_BACKEND_H
#define PAUCA_BACKEND_BACKEND_H

#include "core/error.h"
#include "kernel/csc.h"
#include "kernel/tiling.h"

typedef struct pc_backend pc_backend;

/* `count` arrays to their spectra, or back, as pauca_fft_fn does. */
typedef struct {
    pc_extent shape;
    int64_t count;
    bool inverse;
    double *in, *out;
} pc_transform;

/* out_t = A in_t, or A'in_t, for a packed column-major A. */
typedef struct {
    const double *A;
    int64_t rows, cols, count;
    bool transposed, adding;
    const double *in;
    double *out;
    int64_t in_step, out_step;
} pc_product;

typedef struct {
    void *(*allocate)(pc_backend *backend, int64_t count, size_t size);
    void (*release)(pc_backend *backend, void *array);
    /* Either side may be on the host. A NULL `from` stands for zeros. */
    void (*copy)(pc_backend *backend, void *to, const void *from, size_t bytes);
    void (*close)(pc_backend *backend);

    void (*map)(pc_backend *backend, const pc_map *map);
    void (*transform)(pc_backend *backend, const pc_transform *job);
    void (*multiply_spectra)(pc_backend *backend, const pc_spectra *job);
    void (*reframe)(pc_backend *backend, const pc_frame *frame, int64_t count, const double *in,
                    double *out);

    void (*correlate)(pc_backend *backend, const pc_correlation *job);
    /* Adds each filter, times each coefficient in x, to the padded array. */
    void (*scatter)(pc_backend *backend, const pc_stencil *stencil, const double *x,
                    double *padded);
    void (*renew)(pc_backend *backend, const pc_tiling *tiling, const pc_renewal *renewal);
    /* Visits the tiles of one colour that are due, and wakes those around the restless ones.
     * A push visits them all, and leaves due those that were. */
    void (*descend)(pc_backend *backend, const pc_tiling *tiling, int colour);

    /* A device only: the processor reads the caller's matrix where it lies. */
    void (*multiply)(pc_backend *backend, const pc_product *job);
    /* out_t = X'in_t, for vectors that lie one after another. */
    void (*sparse_dots)(pc_backend *backend, const pc_csc *X, int64_t count, const double *in,
                        double *out);
    /* Packs the listed columns of a column-major matrix. */
    void (*gather)(pc_backend *backend, const double *A, int64_t rows, const int64_t *columns,
                   int64_t count, double *out);
    /* X = (L L')^-1 X, where both are size x size and the lower triangle L is row-major. */
    void (*solve)(pc_backend *backend, const double *L, int64_t size, double *X);
} pc_operations;

struct pc_backend {
    pauca_context *ctx;
    const pc_operations *run;
    void *state; /* the operations' own */
    bool is_device;
    void **arrays;
    int64_t array_count;
};

/* Each fills in `run` and `state`. */
bool pc_open_host(pc_backend *backend);
bool pc_open_cuda(pc_backend *backend);

/* Closing releases every array. Close it after a failure too, or if it is still all zeros. */
bool pc_backend_open(pc_backend *backend, pauca_context *ctx, pauca_device device);
void pc_backend_close(pc_backend *backend);
bool pc_backend_ok(const pc_backend *backend);
bool pc_has_fft(const pauca_context *ctx);

/* A new array that is a copy of the host's `values`, or zeros if those are NULL. */
void *pc_backend_array(pc_backend *backend, int64_t count, size_t size, const void *values);
void pc_backend_release(pc_backend *backend, void *array);

static inline double *pc_vector(pc_backend *backend, int64_t length, const double *values)
{
    return (double *)pc_backend_array(backend, length, sizeof(double), values);
}

#define PC_RUN(backend, operation, ...)                                                            \
    (pc_backend_ok(backend) ? (backend)->run->operation(backend, __VA_ARGS__) : (void)0)

static inline void pc_copy(pc_backend *backend, double *to, const double *from, int64_t length)
{
    PC_RUN(backend, copy, to, from, (size_t)length * sizeof *to);
}

#endif
