/* Takes the place of src/cuda in a build without it. */
#include "backend/backend.h"

bool pc_open_cuda(pc_backend *backend)
{
    return pc_fail(backend->ctx, PAUCA_DEVICE_FAILED,
                   "device 'cuda' is not available: this pauca was built without PAUCA_CUDA=ON");
}
