/* Pairs the rows of two files: by name if both have names, and otherwise by position. */
#include <inttypes.h>

#include "base/memory.h"
#include "data/loading.h"
#include "read/delimited/walker.h"

enum { ABSENT = -1, REPEATED = -2 };

typedef struct {
    const table *ours, *theirs;
    int64_t our_column, their_column;
    int64_t *order; /* for each of our rows, theirs of that name, ABSENT or REPEATED */
    int64_t found;  /* how many are not absent */
    bool agree;     /* no name that both have stands beside another */
} pairing;

/* Identifiers may also be a first column of one name that both files leave out. */
static bool share_first_column(const table *a, const table *b)
{
    return table_has_header(a) && table_has_header(b) && a->roles[0] >= ROLE_IGNORED &&
           b->roles[0] >= ROLE_IGNORED && text_compare_caseless(a->names[0], b->names[0]) == 0;
}

/* A data frame with a gap in its identifiers saves 17 as 17.0. */
static span name_at(cell_walker *walker, int64_t row, int64_t column)
{
    span name = walker_cell(walker, row, column).text;
    if (span_length(name) > 2 && name.end[-1] == '0' &&
        (name.end[-2] == '.' || name.end[-2] == ',') && cell_read(name).kind == CELL_NUMBER)
        name.end -= 2;
    return name;
}

static void look_up_names(pairing *pair)
{
    int64_t rows = pair->ours->values.X.rows, their_rows = pair->theirs->values.X.rows;
    text_index places = {0};
    cell_walker ours = walker_of(pair->ours), theirs = walker_of(pair->theirs);
    for (int64_t row = 0; row < their_rows; row++) {
        span name = name_at(&theirs, row, pair->their_column);
        text_entry *entry = text_index_add(&places, name, row);
        entry->value = entry->value == row ? row : REPEATED;
    }
    theirs = walker_of(pair->theirs);
    pair->order = allocate(rows, sizeof *pair->order);
    for (int64_t row = 0; row < rows; row++) {
        span name = name_at(&ours, row, pair->our_column);
        const text_entry *entry = text_index_find(&places, name);
        pair->order[row] = entry ? entry->value : ABSENT;
        pair->found += entry != NULL;
        span beside = name_at(&theirs, row, pair->their_column);
        pair->agree &= !entry || (beside.begin && text_compare_caseless(name, beside) == 0);
    }
    text_index_destroy(&places);
}

static exit_status refuse_row(const pairing *pair, int64_t row, const char *cause,
                              const char *remedy)
{
    cell_walker walker = walker_of(pair->ours);
    span name = walker_cell(&walker, row, pair->our_column).text;
    return data_error("%s: the sample %s %s %s; %s",
                      table_locate(pair->ours, name.begin, pair->our_column).text,
                      text_excerpt(name).text, cause, pair->theirs->input.name, remedy);
}

static exit_status check_names(const pairing *pair)
{
    for (int64_t row = 0; row < pair->ours->values.X.rows; row++) {
        if (pair->order[row] == REPEATED)
            return refuse_row(pair, row, "has several rows in",
                              "keep one, or sort both files alike");
        if (pair->order[row] == ABSENT && pair->ours->options.missing == MISSING_ERROR)
            return refuse_row(pair, row, "has no row in", "add one, or give --missing drop");
    }
    return STATUS_OK;
}

/* One file only counts its rows. The other's numbers may be the places that they once had, or have
 * nothing to do with them. */
static exit_status check_count(const pairing *pair)
{
    const table *ours = pair->ours, *theirs = pair->theirs;
    bool may_be_places =
        pair->found == ours->values.X.rows || (is_index_name(ours->names[pair->our_column]) &&
                                               is_index_name(theirs->names[pair->their_column]));
    for (int64_t row = 0; may_be_places && row < ours->values.X.rows; row++)
        if (pair->order[row] != ABSENT && pair->order[row] != row)
            return refuse_row(pair, row, "has another place in",
                              "one file only numbers its rows, so sort both files alike");
    return STATUS_OK;
}

exit_status pair_rows(const table *ours, const table *theirs, int64_t **order)
{
    pairing pair = {ours, theirs, ours->name_column, theirs->name_column, .agree = true};
    if (pair.our_column < 0 || pair.their_column < 0) {
        if (!share_first_column(ours, theirs))
            return STATUS_OK;
        pair.our_column = pair.their_column = 0;
    }
    bool one_counts =
        only_counts_rows(ours, pair.our_column) || only_counts_rows(theirs, pair.their_column);
    if (one_counts && only_counts_rows(ours, 0) && only_counts_rows(theirs, 0))
        return STATUS_OK;
    look_up_names(&pair);
    int64_t rows = ours->values.X.rows, their_rows = theirs->values.X.rows;
    bool alike = pair.agree && pair.found == rows && rows == their_rows;
    bool by_name = !one_counts && !alike && pair.found > 0;
    exit_status status = by_name ? check_names(&pair) : one_counts ? check_count(&pair) : STATUS_OK;
    if (pair.found == 0 && !one_counts && rows == their_rows)
        warning("%s and %s have no row name in common, so their rows are paired by position",
                ours->input.name, theirs->input.name);
    if (status || !by_name) {
        free(pair.order);
        return status;
    }
    note("paired %" PRId64 " row%s of %s by name with the %" PRId64 " of %s", pair.found,
         plural(pair.found), ours->input.name, their_rows, theirs->input.name);
    *order = pair.order;
    return STATUS_OK;
}
