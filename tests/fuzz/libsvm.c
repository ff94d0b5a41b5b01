#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size > 2 &&
        format_of((span){(const char *)bytes + 2, (const char *)bytes + size}) == &LIBSVM_FORMAT)
        load_as_file("", bytes, size);
    return 0;
}
