/* What the text of one cell means. */
#ifndef PAUCA_CLI_CELLS_H
#define PAUCA_CLI_CELLS_H

#include "base/text.h"

typedef enum { CELL_NUMBER, CELL_MISSING, CELL_INFINITE, CELL_TEXT } cell_kind;

typedef enum { MARK_POINT, MARK_COMMA, MARK_NONE } decimal_mark;

typedef struct {
    cell_kind kind;
    double value;      /* of a number, taking either mark as the decimal one */
    decimal_mark mark; /* that the number is written with */
    bool ambiguous;    /* the mark could separate thousands instead, as in 1,234 */
} cell_value;

cell_value cell_read(span text);

/* As by cell_read, but quicker for most words. */
bool cell_is_missing(span text);

/* It is no number only because its digits are grouped, as in 1,234.5 or 1 234. */
bool cell_has_grouped_digits(span text);

/* It is text, but was surely meant as a number: 1,234.5, 12%, $3, 1.5 kg, or other digits than
 * ASCII's. Labels such as 18-24, 65+ and 1st are not so. */
bool cell_is_dressed_number(span text);

#endif
