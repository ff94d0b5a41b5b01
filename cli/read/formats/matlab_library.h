/* libmatio, which is loaded when a MATLAB file is first opened. */
#ifndef PAUCA_CLI_MATLAB_LIBRARY_H
#define PAUCA_CLI_MATLAB_LIBRARY_H

#include <matio.h>

#include "read/source.h"

typedef struct {
    mat_t *file;
    __typeof__(Mat_Close) *close;
    __typeof__(Mat_VarReadNextInfo) *next_info;
    __typeof__(Mat_VarReadInfo) *info;
    __typeof__(Mat_VarReadDataAll) *read_data;
    __typeof__(Mat_VarFree) *free_variable;
} matlab_file;

/* If this succeeds, call matlab_close. */
exit_status matlab_open(matlab_file *mat, const source *input);
void matlab_close(matlab_file *mat);

/* libmatio goes on after some errors. This refuses the file if there was one since it opened. */
exit_status matlab_check(const char *name, bool succeeded);

#endif
