/* Opening the device, and its memory. */
#include <stdlib.h>

#include "cuda/device.cuh"

bool pc_cuda_ok(pc_backend *backend, cudaError_t error)
{
    if (error == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the next call would be blamed for it */
    return pc_fail(backend->ctx,
                   error == cudaErrorMemoryAllocation ? PAUCA_OUT_OF_MEMORY : PAUCA_DEVICE_FAILED,
                   "device 'cuda' failed: %s", cudaGetErrorString(error));
}

static void *allocate(pc_backend *backend, int64_t count, size_t size)
{
    void *array = nullptr;
    cudaError_t error = cudaMalloc(&array, (size_t)count * size + 1);
    size_t available = 0;
    size_t total = 0;
    if (error == cudaErrorMemoryAllocation && cudaMemGetInfo(&available, &total) == cudaSuccess)
        pc_fail(backend->ctx, PAUCA_OUT_OF_MEMORY,
                "device 'cuda' is out of memory: the problem needs another %.1f MB, and %.1f MB of "
                "its %.1f MB are free",
                1e-6 * (double)count * (double)size, 1e-6 * (double)available,
                1e-6 * (double)total);
    return pc_cuda_ok(backend, error) ? array : nullptr;
}

/* cudaFree waits for the work that may use the array. */
static void release(pc_backend *, void *array)
{
    cudaFree(array);
}

double *pc_cuda_work(pc_backend *backend, int64_t count)
{
    pc_device *device = device_of(backend);
    if (count > device->work_count) {
        cudaFree(device->work);
        device->work = static_cast<double *>(allocate(backend, 2 * count, sizeof(double)));
        device->work_count = device->work ? 2 * count : 0;
    }
    return device->work;
}

static bool is_on_device(const void *array)
{
    cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, array) == cudaSuccess &&
           attributes.type == cudaMemoryTypeDevice;
}

/* The host's side may be the caller's pinned memory, so a copy that has one waits. */
static void copy(pc_backend *backend, void *to, const void *from, size_t bytes)
{
    cudaStream_t stream = device_of(backend)->stream;
    if (bytes == 0)
        return;
    if (!from)
        pc_cuda_ok(backend, cudaMemsetAsync(to, 0, bytes, stream));
    else if (pc_cuda_ok(backend, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream)) &&
             !(is_on_device(to) && is_on_device(from)))
        pc_cuda_ok(backend, cudaStreamSynchronize(stream));
}

static void close_device(pc_backend *backend)
{
    pc_device *device = device_of(backend);
    for (const fft_plan &plan : device->plans)
        if (plan.made)
            cufftDestroy(plan.handle);
    if (device->blas)
        cublasDestroy(device->blas);
    cudaFree(device->work);
    cudaStreamDestroy(device->stream);
    free(device);
}

bool pc_open_cuda(pc_backend *backend)
{
    static const pc_operations operations = {allocate,
                                             release,
                                             copy,
                                             close_device,
                                             pc_cuda_map,
                                             pc_cuda_transform,
                                             pc_cuda_multiply_spectra,
                                             pc_cuda_reframe,
                                             pc_cuda_correlate,
                                             pc_cuda_scatter,
                                             pc_cuda_renew,
                                             pc_cuda_descend,
                                             pc_cuda_multiply,
                                             pc_cuda_sparse_dots,
                                             pc_cuda_gather,
                                             pc_cuda_solve};
    cudaStream_t stream = nullptr;
    cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (error != cudaSuccess) {
        cudaGetLastError();
        return pc_fail(backend->ctx, PAUCA_DEVICE_FAILED, "device 'cuda' is not available: %s",
                       cudaGetErrorString(error));
    }
    backend->run = &operations;
    backend->state = calloc(1, sizeof(pc_device));
    if (!backend->state) {
        cudaStreamDestroy(stream);
        return pc_fail(backend->ctx, PAUCA_OUT_OF_MEMORY, "out of memory");
    }
    device_of(backend)->stream = stream;
    return true;
}
