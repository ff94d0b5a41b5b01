/* cmocka.h, after the headers that it needs. */
#ifndef PAUCA_TESTS_CMOCKA_ALL_H
#define PAUCA_TESTS_CMOCKA_ALL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_at_most(value, bound)                                                               \
    do {                                                                                           \
        double value_ = (double)(value);                                                           \
        double bound_ = (double)(bound);                                                           \
        if (!(value_ <= bound_))                                                                   \
            fail_msg("%s is %.17g, above %.17g", #value, value_, bound_);                          \
    } while (0)

#endif
