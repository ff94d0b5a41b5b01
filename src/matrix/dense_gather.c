/* Copying columns out of a dense X. */
#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/dense.h"
#include "matrix/operator.h"

enum { GATHER_ROWS = 8, GATHER_TASK_ROWS = 64 };

/* A few rows at a time, so that the reads follow the rows and the writes fill cache lines. */
static inline __attribute__((always_inline)) void
gather_rows(size_t size, const pc_design *design, const pc_gather *what, int64_t begin, int64_t end)
{
    const pc_block *X = &design->X->dense;
    int64_t column_bytes = (int64_t)size * (X->row_major ? 1 : X->stride);
    for (int64_t i = begin; i < end; i += GATHER_ROWS) {
        int64_t height = min_int(GATHER_ROWS, end - i);
        const char *rows[GATHER_ROWS];
        for (int64_t k = 0; k < height; k++) {
            int64_t row = what->first_row + i + k;
            rows[k] = pc_dense_at(X, design->rows ? design->rows[row] : row, 0);
        }
        for (int64_t c = 0; c < what->count; c++) {
            char *to = (char *)what->to[c] + (size_t)i * size;
            int64_t offset = what->columns[c] * column_bytes;
            if (height == GATHER_ROWS) {
                for (size_t k = 0; k < GATHER_ROWS; k++)
                    memcpy(to + k * size, rows[k] + offset, size);
            } else {
                for (int64_t k = 0; k < height; k++)
                    memcpy(to + (size_t)k * size, rows[k] + offset, size);
            }
        }
    }
}

static void gather_range(const pc_design *design, const pc_gather *what, int64_t begin, int64_t end)
{
    int64_t size = pc_type_size(design->X->dense.type);
    if (size == 8)
        gather_rows(8, design, what, begin, end);
    else if (size == 4)
        gather_rows(4, design, what, begin, end);
    else
        gather_rows(1, design, what, begin, end);
}

/* A file is read by pages, so a column of a row-major one brings its neighbours. */
static void tally_gather(const pc_design *design, const pc_gather *what)
{
    const pc_block *X = &design->X->dense;
    int64_t width = X->row_major ? pc_page_columns(X) : 1;
    int64_t pages = 0;
    for (int64_t c = 0; c < what->count; c++)
        pages += c == 0 || (what->columns[c] ^ what->columns[c - 1]) >= width;
    pc_tally_reads(design, what->row_count, min_int(pages * width, X->cols));
}

void pc_dense_gather(const pc_design *design, const pc_gather *what)
{
    tally_gather(design, what);
    if (design->X->is_operator)
        pc_operator_gather(design, what);
    else
        gather_range(design, what, 0, what->row_count);
}

typedef struct {
    const pc_design *design;
    const pc_gather *what;
    int64_t height;
} gather_job;

static void gather_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const gather_job *job = arg;
    int64_t begin = task * job->height;
    gather_range(job->design, job->what, begin, min_int(begin + job->height, job->what->row_count));
}

bool pc_dense_gather_parallel(const pc_design *design, const pc_gather *what)
{
    if (design->X->is_operator && what->count > 0) {
        pc_operator_gather(design, what);
        return pc_alive(design->ctx);
    }
    tally_gather(design, what);
    gather_job job = {design, what, round_up(divide_up(what->row_count, 16), GATHER_TASK_ROWS)};
    return what->count == 0 ||
           pc_parallel_for(design->ctx, divide_up(what->row_count, job.height),
                           2 * (double)what->count * (double)what->row_count, 0, gather_task, &job);
}
