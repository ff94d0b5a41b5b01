/* A spreadsheet's row of totals reads like any other, and would outweigh them all. */
#include <math.h>

#include "read/delimited/row.h"

enum { MOST_COLUMNS_SUMMED = 8, LEAST_TERMS = 4 };

static exit_status check_name(const table *data, span record)
{
    static const char *const names[] = {"total",   "totals", "grand total", "sum",  "mean",
                                        "average", "median", "std",         "stdev"};
    field_cursor cursor = fields_of(record, data->layout.separator);
    for (int64_t column = 0; column < data->width && is_left_out(data->roles[column]); column++) {
        span name = take_field(&cursor).text;
        for (size_t k = 0; k < sizeof names / sizeof *names; k++)
            if (text_compare_caseless(name, span_of(names[k])) == 0)
                return data_error("%s: the last row, %s, seems to sum up the others; remove it, or "
                                  "rename it if it is data",
                                  table_locate(data, name.begin, column).text,
                                  text_excerpt(name).text);
    }
    return STATUS_OK;
}

/* In most of the first columns, and to about the digits that a spreadsheet shows. */
static bool is_sum_of_others(const table *data, int64_t row, int64_t neighbour)
{
    const pauca_matrix *X = &data->values.X;
    const double *cells = X->values, *totals = cells + row * X->cols;
    int64_t slots[MOST_COLUMNS_SUMMED], count = 0, larger = 0, matches = 0;
    for (int64_t slot = 0; slot < X->cols && count < MOST_COLUMNS_SUMMED; slot++) {
        if (data->roles[data->slot_columns[slot]] != ROLE_MATRIX || !(fabs(totals[slot]) > 0))
            continue;
        larger += !(fabs(totals[slot]) <= 2 * fabs(cells[neighbour * X->cols + slot]));
        slots[count++] = slot;
    }
    if (2 * larger < count) /* which spares most files the pass */
        return false;
    double sums[MOST_COLUMNS_SUMMED] = {0};
    int64_t terms[MOST_COLUMNS_SUMMED] = {0};
    for (int64_t other = 0; other < X->rows; other++) {
        for (int64_t k = 0; k < count && other != row; k++) {
            double value = cells[other * X->cols + slots[k]];
            sums[k] += isnan(value) ? 0 : value;
            terms[k] += fabs(value) > 0;
        }
    }
    for (int64_t k = 0; k < count; k++)
        matches +=
            terms[k] >= LEAST_TERMS && fabs(sums[k] - totals[slots[k]]) < 1e-3 * fabs(sums[k]);
    return matches >= 2 && 4 * matches >= 3 * count;
}

exit_status check_totals(const table *data, span last_record)
{
    if (check_name(data, last_record))
        return STATUS_BAD_DATA;
    int64_t last = data->values.X.rows - 1;
    /* An atom or a filter may well be the sum of others. */
    if (data->options.numbers_only || last < LEAST_TERMS)
        return STATUS_OK;
    bool at_end = is_sum_of_others(data, last, last - 1);
    if (!at_end && !is_sum_of_others(data, 0, 1))
        return STATUS_OK;
    span text = data->layout.body, record = last_record;
    if (!at_end)
        take_row(data, &text, text.end, &record);
    return data_error("%s, %s: this is the sum of the other samples; remove it, or if it is data, "
                      "move it between them",
                      data->input.name, source_line(&data->input, record.begin).text);
}
