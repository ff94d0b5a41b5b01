/* libmatio trusts the sizes in a file of version 5: it allocates what they claim, and makes up the
 * values that are not there. So they are checked first. */
#ifndef PAUCA_CLI_MATLAB_SIZES_H
#define PAUCA_CLI_MATLAB_SIZES_H

#include "read/source.h"

enum { MATLAB_HEADER_BYTES = 128 };

/* The file has a header, which may be that of version 7.3. */
exit_status matlab_check_sizes(const source *input);

#endif
