/* Reads one record into a table, and explains what is wrong with one that cannot be read. */
#ifndef PAUCA_CLI_ROW_H
#define PAUCA_CLI_ROW_H

#include "read/table.h"

typedef enum {
    FAULT_NONE,
    FAULT_RAGGED,
    FAULT_COMMENT,
    FAULT_RUNAWAY_QUOTE,
    FAULT_UNNAMED_VALUE,
    FAULT_INFINITE,
    FAULT_TEXT,
    FAULT_NEGATIVE_WEIGHT,
    FAULT_NOT_UTF8,
    FAULT_LONG_LABEL
} fault_kind;

typedef struct {
    span text;
    int64_t column;
} cell_position;

typedef struct {
    cell_position first; /* text.begin is NULL while no number has had this mark */
    bool settled;        /* it is surely a decimal mark, and no thousands separator */
} mark_use;

/* What a run of rows has shown. Threads only collect this, so that the message is always about the
 * file's first fault. All zeros to begin with. */
typedef struct {
    fault_kind fault;
    span last_record; /* the faulty one, if there is a fault */
    cell_position faulty_cell;
    int64_t missing; /* values */
    cell_position first_missing;
    mark_use marks[MARK_NONE];
} row_findings;

/* Takes the next row off text, if one starts before limit. */
bool take_row(const table *data, span *text, const char *limit, span *row);

/* Returns false at a fault. */
bool row_read(const table *data, span record, int64_t row, row_findings *findings);

/* Adds the findings of later rows. */
void findings_merge(row_findings *findings, const row_findings *later);

/* Given the findings of all rows, prints the error, if there is one. */
exit_status findings_report(const table *data, const row_findings *findings);

/* Once the rows are read, refuses a first or a last that sums up the others. */
exit_status check_totals(const table *data, span last_record);

/* Refuses empty rows and columns that could be missing values as well as padding. */
exit_status check_gaps(const table *data);

#endif
