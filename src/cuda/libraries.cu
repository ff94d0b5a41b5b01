/* Products with stored matrices, and transforms: by cuBLAS and cuFFT, but for two small kernels. */
#include <string.h>

#include "cuda/device.cuh"

static bool fft_ok(pc_backend *backend, cufftResult result)
{
    return result == CUFFT_SUCCESS ||
           (result == CUFFT_ALLOC_FAILED
                ? pc_cuda_ok(backend, cudaErrorMemoryAllocation)
                : pc_fail(backend->ctx, PAUCA_DEVICE_FAILED,
                          "device 'cuda' failed: cuFFT gave error %d", (int)result));
}

static const fft_plan *plan_for(pc_backend *backend, const pc_transform *job)
{
    pc_device *device = device_of(backend);
    for (const fft_plan &plan : device->plans)
        if (plan.made && plan.job.count == job->count && plan.job.inverse == job->inverse &&
            memcmp(&plan.job.shape, &job->shape, sizeof job->shape) == 0)
            return &plan;
    fft_plan *plan = &device->plans[device->next_plan++ % MOST_PLANS];
    if (plan->made && pc_cuda_ok(backend, cudaStreamSynchronize(device->stream)))
        cufftDestroy(plan->handle);
    long long shape[AXES];
    int dims = 0;
    for (int axis = 0; axis < AXES; axis++)
        if (job->shape.along[axis] > 1 || axis == AXES - 1)
            shape[dims++] = job->shape.along[axis];
    size_t work = 0;
    plan->job = *job;
    plan->made = fft_ok(backend, cufftCreate(&plan->handle));
    bool ok = plan->made &&
              fft_ok(backend, cufftMakePlanMany64(plan->handle, dims, shape, nullptr, 1, 0, nullptr,
                                                  1, 0, job->inverse ? CUFFT_Z2D : CUFFT_D2Z,
                                                  job->count, &work)) &&
              fft_ok(backend, cufftSetStream(plan->handle, device->stream));
    return ok ? plan : nullptr;
}

void pc_cuda_transform(pc_backend *backend, const pc_transform *job)
{
    /* cuFFT wants even its real arrays aligned as complex ones. */
    double *real = job->inverse ? job->out : job->in;
    int64_t length = job->count * pc_volume(job->shape);
    double *aligned = (uintptr_t)real % sizeof(double2) ? pc_cuda_work(backend, length) : real;
    const fft_plan *plan = aligned ? plan_for(backend, job) : nullptr;
    if (!plan)
        return;
    if (aligned != real && !job->inverse)
        pc_copy(backend, aligned, real, length);
    fft_ok(backend, job->inverse ? cufftExecZ2D(plan->handle, (double2 *)job->in, aligned)
                                 : cufftExecD2Z(plan->handle, aligned, (double2 *)job->out));
    if (aligned != real && job->inverse)
        pc_copy(backend, real, aligned, length);
}

static bool blas_ok(pc_backend *backend, cublasStatus_t status)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           pc_fail(backend->ctx,
                   status == CUBLAS_STATUS_ALLOC_FAILED ? PAUCA_OUT_OF_MEMORY : PAUCA_DEVICE_FAILED,
                   "device 'cuda' failed: %s", cublasGetStatusString(status));
}

static cublasHandle_t blas_of(pc_backend *backend)
{
    pc_device *device = device_of(backend);
    if (!device->blas && blas_ok(backend, cublasCreate(&device->blas)))
        blas_ok(backend, cublasSetStream(device->blas, device->stream));
    return pc_backend_ok(backend) ? device->blas : nullptr;
}

void pc_cuda_multiply(pc_backend *backend, const pc_product *job)
{
    cublasHandle_t blas = blas_of(backend);
    cublasOperation_t side = job->transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    double one = 1;
    double kept = job->adding;
    if (blas && job->count == 1)
        blas_ok(backend, cublasDgemv_64(blas, side, job->rows, job->cols, &one, job->A, job->rows,
                                        job->in, 1, &kept, job->out, 1));
    else if (blas)
        blas_ok(backend,
                cublasDgemm_64(blas, side, CUBLAS_OP_N, job->transposed ? job->cols : job->rows,
                               job->count, job->transposed ? job->rows : job->cols, &one, job->A,
                               job->rows, job->in, job->in_step, &kept, job->out, job->out_step));
}

/* To cuBLAS, a row-major L is the upper triangle L'. */
void pc_cuda_solve(pc_backend *backend, const double *L, int64_t size, double *X)
{
    cublasHandle_t blas = blas_of(backend);
    const cublasOperation_t sides[] = {CUBLAS_OP_T, CUBLAS_OP_N};
    double one = 1;
    for (cublasOperation_t side : sides)
        if (blas)
            blas_ok(backend,
                    cublasDtrsm_64(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, side,
                                   CUBLAS_DIAG_NON_UNIT, size, size, &one, L, size, X, size));
}

/* A warp for each result. */
static __global__ void sparse_kernel(pc_csc X, int64_t count, const double *in, double *out)
{
    int64_t result = task_index() / WARP;
    if (result >= count * X.cols)
        return;
    int64_t j = result % X.cols;
    const double *v = in + result / X.cols * X.rows;
    double sum = 0;
    for (int64_t k = X.starts[j] + threadIdx.x % WARP; k < X.starts[j + 1]; k += WARP)
        sum += X.values[k] * v[X.indices[k]];
    out[result] = warp_sum(sum);
}

void pc_cuda_sparse_dots(pc_backend *backend, const pc_csc *X, int64_t count, const double *in,
                         double *out)
{
    launch(backend, sparse_kernel, count * X->cols * WARP, *X, count, in, out);
}

static __global__ void gather_kernel(const double *A, int64_t rows, const int64_t *columns,
                                     int64_t count, double *out)
{
    int64_t task = task_index();
    if (task < rows * count)
        out[task] = A[columns[task / rows] * rows + task % rows];
}

void pc_cuda_gather(pc_backend *backend, const double *A, int64_t rows, const int64_t *columns,
                    int64_t count, double *out)
{
    launch(backend, gather_kernel, rows * count, A, rows, columns, count, out);
}
