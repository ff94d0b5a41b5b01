/* Reads a table's rows in two parallel passes over chunks of its text. The first counts them, so
 * that the second can write every number straight to its final place. */
#include "base/memory.h"
#include "base/parallel.h"
#include "read/delimited/kinds.h"
#include "read/delimited/label_cells.h"
#include "read/delimited/row.h"

/* Large chunks keep two threads from faulting on the same huge page; many balance the load. */
enum { SMALLEST_CHUNK = 128 << 10, LARGEST_CHUNK = 8 << 20, WANTED_CHUNKS = 64 };

typedef struct {
    span share;   /* the chunk has the records that start in here */
    span records; /* from the start of the first of those to the start of the next chunk's */
    int64_t rows, first_row;
    bool last; /* its final row is sure to be a fault, so nothing after it counts */
    row_findings findings;
} chunk;

typedef struct {
    const table *data;
    chunk *chunks;
    int64_t count;
} chunk_list;

static void count_rows(const table *data, chunk *part, const char *start)
{
    span text = {start, data->layout.body.end}, row;
    part->rows = 0;
    part->last = false;
    while (!part->last && take_row(data, &text, part->share.end, &row)) {
        part->rows++;
        /* Stopping at a row too short for its separators keeps the matrix in proportion to the
         * file, however many columns the header claims. */
        part->last = (int64_t)span_length(row) < data->width - 1;
    }
    part->records = (span){start, text.begin};
}

/* Right unless that line break lies within quotes. */
static const char *guess_first_record(const chunk *part)
{
    const char *at = part->share.begin;
    while (at < part->share.end && !is_line_break(at[-1]))
        at++;
    return at;
}

static void count_chunk(void *user, int64_t k)
{
    const chunk_list *list = user;
    chunk *part = &list->chunks[k];
    count_rows(list->data, part, k == 0 ? part->share.begin : guess_first_record(part));
    source_release(&list->data->input, part->share);
}

/* Returns how many of the chunks are to be read. */
static int64_t place_chunks(const table *data, chunk *chunks, int64_t count)
{
    parallel_for(count, count_chunk, &(chunk_list){data, chunks, count});
    for (int64_t k = 0; k < count; k++) {
        if (k > 0 && chunks[k].records.begin != chunks[k - 1].records.end)
            count_rows(data, &chunks[k], chunks[k - 1].records.end);
        chunks[k].first_row = k > 0 ? chunks[k - 1].first_row + chunks[k - 1].rows : 0;
        if (chunks[k].last)
            return k + 1;
    }
    return count;
}

static exit_status allocate_values(table *data, int64_t rows)
{
    if (rows == 0)
        return data_error("%s has no rows of data", data->input.name);
    int64_t slots = 0;
    data->slot_columns = allocate(data->width, sizeof *data->slot_columns);
    for (int64_t column = 0; column < data->width; column++) {
        column_role role = data->roles[column];
        if (role_in_matrix(role))
            data->slot_columns[slots++] = column;
        else if (role == ROLE_NUMBERS || role == ROLE_WEIGHTS || role == ROLE_LABELS)
            data->columns[column].numbers = allocate(rows, sizeof(double));
    }
    int64_t *ends = data->run_ends = allocate(data->width, sizeof *ends);
    for (int64_t next = data->width; next > 0; next--) {
        bool continues = next < data->width && data->roles[next - 1] == data->roles[next] &&
                         (data->roles[next] == ROLE_MATRIX || data->roles[next] == ROLE_IGNORED);
        ends[next - 1] = continues ? ends[next] : next;
    }
    data->values = array_dense(rows, slots, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    return STATUS_OK;
}

static void read_chunk(void *user, int64_t k)
{
    const chunk_list *list = user;
    const table *data = list->data;
    chunk *part = &list->chunks[k];
    row_findings findings = {0}; /* local, since neighbouring chunks share cache lines */
    span text = part->records, record;
    for (int64_t row = part->first_row; row < part->first_row + part->rows; row++)
        if (!take_row(data, &text, text.end, &record) || !row_read(data, record, row, &findings))
            break;
    part->findings = findings;
    source_release(&data->input, part->share);
    progress_show("reading", k + 1, list->count, "");
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

exit_status table_read_text(table *data)
{
    if (data->options.gaps != GAPS_SKIPPED && check_gaps(data))
        return STATUS_BAD_DATA;
    find_text_columns(data);
    span body = data->layout.body;
    int64_t bytes = (int64_t)span_length(body);
    int64_t size = clamp(bytes / WANTED_CHUNKS, SMALLEST_CHUNK, LARGEST_CHUNK);
    int64_t count = bytes / size + 1;
    chunk *chunks = allocate(count, sizeof *chunks);
    for (int64_t k = 0; k < count; k++)
        chunks[k].share =
            (span){body.begin + k * size, body.begin + clamp((k + 1) * size, 0, bytes)};

    count = place_chunks(data, chunks, count);
    if (allocate_values(data, chunks[count - 1].first_row + chunks[count - 1].rows)) {
        free(chunks);
        return STATUS_BAD_DATA;
    }
    parallel_for(count, read_chunk, &(chunk_list){data, chunks, count});

    row_findings findings = {0};
    for (int64_t k = 0; k < count; k++)
        findings_merge(&findings, &chunks[k].findings);
    free(chunks);
    return findings_report(data, &findings) ? STATUS_BAD_DATA : code_label_cells(data);
}
