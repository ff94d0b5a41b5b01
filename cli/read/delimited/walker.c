#include "read/delimited/walker.h"

#include "read/delimited/row.h"

enum { RELEASE_BYTES = 1 << 23 };

cell_walker walker_of(const table *file)
{
    return (cell_walker){file, file->layout.body, file->layout.body.begin, -1};
}

field walker_cell(cell_walker *walker, int64_t row, int64_t column)
{
    const table *file = walker->file;
    for (span record; walker->row < row; walker->row++) {
        if (!take_row(file, &walker->rest, walker->rest.end, &record))
            return (field){0};
        if (record.begin - walker->held > RELEASE_BYTES) {
            source_release(&file->input, (span){walker->held, record.begin});
            walker->held = record.begin;
        }
        walker->cursor = fields_of(record, file->layout.separator);
        walker->column = -1;
    }
    for (; walker->column < column; walker->column++)
        walker->cell = walker->cursor.more ? take_field(&walker->cursor) : (field){0};
    return walker->cell;
}

bool only_counts_rows(const table *file, int64_t column)
{
    if (!is_index_name(file->names[column]))
        return false;
    cell_walker walker = walker_of(file);
    double first = 0;
    for (int64_t row = 0;; row++) {
        span text = walker_cell(&walker, row, column).text;
        if (!text.begin)
            return true;
        cell_value cell = cell_read(text);
        first = row == 0 ? cell.value == 1 : first;
        if (cell.kind != CELL_NUMBER || cell.value != first + (double)row)
            return false;
    }
}
