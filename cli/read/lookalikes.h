/* Finds labels that were probably meant to be one. */
#ifndef PAUCA_CLI_LOOKALIKES_H
#define PAUCA_CLI_LOOKALIKES_H

#include "labels.h"

/* Sets pair to the first two that differ only in case or accents, in the width or encoding of
 * letters, in spaces and invisible characters, or in a final point. Returns false if there are
 * none. */
bool find_lookalikes(const coded_labels *labels, int64_t pair[2]);

#endif
