/* Delimited text, and the steps from any table to a dataset. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size > 2 && format_of((span){(const char *)bytes + 2, (const char *)bytes + size}))
        return 0;
    load_as_file("", bytes, size);
    return 0;
}
