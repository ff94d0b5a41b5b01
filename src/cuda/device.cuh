/* What the files of the CUDA back end share. Each back end has a stream of its own. */
#ifndef PAUCA_CUDA_DEVICE_CUH
#define PAUCA_CUDA_DEVICE_CUH

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <math.h>

extern "C" {
#include "backend/backend.h"
}

#define INLINE static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")

enum { WARP = 32, BLOCK = 256, MOST_PLANS = 8 };

struct fft_plan {
    pc_transform job; /* without its arrays */
    cufftHandle handle;
    bool made;
};

struct pc_device {
    cudaStream_t stream;
    cublasHandle_t blas; /* NULL until it is needed */
    fft_plan plans[MOST_PLANS];
    int next_plan;
    double *work;
    int64_t work_count;
};

static inline pc_device *device_of(const pc_backend *backend)
{
    return static_cast<pc_device *>(backend->state);
}

/* Turns an error into the call's failure. */
bool pc_cuda_ok(pc_backend *backend, cudaError_t error);

/* Working space on the device, which keeps nothing from one use to the next. NULL on failure. */
double *pc_cuda_work(pc_backend *backend, int64_t count);

/* `tasks` threads, rounded up to whole blocks. */
template <typename... Parameters, typename... Arguments>
void launch(pc_backend *backend, void (*kernel)(Parameters...), int64_t tasks,
            Arguments... arguments)
{
    if (tasks == 0)
        return;
    kernel<<<(unsigned)((tasks + BLOCK - 1) / BLOCK), BLOCK, 0, device_of(backend)->stream>>>(
        arguments...);
    pc_cuda_ok(backend, cudaGetLastError());
}

INLINE int64_t task_index()
{
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

/* Every lane gets the same bits, since addition commutes. */
INLINE double warp_sum(double value)
{
    UNROLLED for (int step = WARP / 2; step > 0; step /= 2) value +=
        __shfl_xor_sync(~0U, value, step);
    return value;
}

void pc_cuda_map(pc_backend *backend, const pc_map *map);
void pc_cuda_multiply_spectra(pc_backend *backend, const pc_spectra *job);
void pc_cuda_reframe(pc_backend *backend, const pc_frame *frame, int64_t count, const double *in,
                     double *out);

void pc_cuda_correlate(pc_backend *backend, const pc_correlation *job);
void pc_cuda_scatter(pc_backend *backend, const pc_stencil *stencil, const double *x,
                     double *padded);
void pc_cuda_renew(pc_backend *backend, const pc_tiling *tiling, const pc_renewal *renewal);
void pc_cuda_descend(pc_backend *backend, const pc_tiling *tiling, int colour);

void pc_cuda_transform(pc_backend *backend, const pc_transform *job);
void pc_cuda_multiply(pc_backend *backend, const pc_product *job);
void pc_cuda_solve(pc_backend *backend, const double *L, int64_t size, double *X);
void pc_cuda_sparse_dots(pc_backend *backend, const pc_csc *X, int64_t count, const double *in,
                         double *out);
void pc_cuda_gather(pc_backend *backend, const double *A, int64_t rows, const int64_t *columns,
                    int64_t count, double *out);

#endif
