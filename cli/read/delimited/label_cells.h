/* Threads cannot number labels as they meet them, so each leaves in a cell's place where its text
 * lies. One pass in the file's order then turns those into the labels' numbers. */
#ifndef PAUCA_CLI_LABEL_CELLS_H
#define PAUCA_CLI_LABEL_CELLS_H

#include "read/table.h"

/* The text is no longer than LONGEST_LABEL. The result is never NaN. */
double label_reference(const table *data, field cell);

exit_status code_label_cells(table *data);

#endif
