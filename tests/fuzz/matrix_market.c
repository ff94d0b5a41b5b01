#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    load_as_file("%%MatrixMarket matrix ", bytes, size);
    return 0;
}
