#include "backend/backend.h"

#include "core/memory.h"

bool pc_backend_open(pc_backend *backend, pauca_context *ctx, pauca_device device)
{
    *backend = (pc_backend){.ctx = ctx, .is_device = device != PAUCA_CPU};
    if (device != PAUCA_CPU && device != PAUCA_CUDA)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "device has the unknown value %d", (int)device);
    return backend->is_device ? pc_open_cuda(backend) : pc_open_host(backend);
}

void pc_backend_close(pc_backend *backend)
{
    while (backend->array_count > 0)
        backend->run->release(backend, backend->arrays[--backend->array_count]);
    free((void *)backend->arrays);
    if (backend->state)
        backend->run->close(backend);
}

bool pc_backend_ok(const pc_backend *backend)
{
    return backend->ctx->status == PAUCA_OK;
}

void *pc_backend_array(pc_backend *backend, int64_t count, size_t size, const void *values)
{
    if (!pc_backend_ok(backend) || !RESIZE(backend->ctx, backend->arrays, backend->array_count + 1))
        return NULL;
    void *array = backend->run->allocate(backend, count, size);
    if (array) {
        backend->arrays[backend->array_count++] = array;
        backend->run->copy(backend, array, values, (size_t)count * size);
    }
    return array;
}

void pc_backend_release(pc_backend *backend, void *array)
{
    for (int64_t k = 0; k < backend->array_count; k++) {
        if (backend->arrays[k] == array) {
            backend->run->release(backend, array);
            backend->arrays[k] = backend->arrays[--backend->array_count];
            return;
        }
    }
}
