#include "read/formats/npy.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    load_as_file(NPY_MAGIC, bytes, size);
    return 0;
}
