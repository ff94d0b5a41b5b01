/* Apart from context.h, whose atomics CUDA's C++ cannot read. */
#ifndef PAUCA_CORE_ERROR_H
#define PAUCA_CORE_ERROR_H

#include "pauca.h"

/* Records the call's first failure. Always returns false. */
bool pc_fail(pauca_context *ctx, pauca_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
