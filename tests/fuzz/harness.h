/* What the fuzzing targets share. */
#ifndef PAUCA_FUZZ_HARNESS_H
#define PAUCA_FUZZ_HARNESS_H

#include "dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Loads the prefix and the bytes as a file, with options that the first two bytes choose. If that
 * succeeds, checks the dataset, and that loading the file again as new data gives the same one. */
void load_as_file(const char *prefix, const uint8_t *bytes, size_t size);

/* Makes the bytes those of whichever file is opened next. */
void offer_as_file(span bytes);

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif
