/* NumPy's format for one array, which is also that of the members of an .npz file. */
#ifndef PAUCA_CLI_NPY_H
#define PAUCA_CLI_NPY_H

#include "read/formats/raw.h"

#define NPY_MAGIC "\x93NUMPY"

/* Reads only the header. Returns NULL, or what is wrong, in words to follow the file's name. */
const char *npy_parse_header(span bytes, raw_array *raw);

/* Also checks that the data are all there, without touching them. */
exit_status npy_parse(span bytes, const char *name, raw_array *raw);

#endif
