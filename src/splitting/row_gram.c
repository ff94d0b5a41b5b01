#include "splitting/row_gram.h"

#include "core/numbers.h"
#include "core/threads.h"

/* A band of a panel's rows stays in the first cache while the others stream past it. */
enum { ROW_BYTES = 2048, ROW_STEP = ROW_BYTES + 64, BAND = 12, TRANSPOSED = 8 };

typedef struct {
    const pc_gram *gram;
    bool is_first;
    int64_t width;
    double *columns;
    char *panel; /* the same, row by row */
    const void **rows;
    pc_words *words; /* NULL, or the rows as words */
    double *errors;  /* of those, by row */
} panel_job;

static void round_row(const panel_job *job, int64_t i, const double *row)
{
    double squares = pc_dot(job->width, row, row);
    double unit = max_real(sqrt(squares), 1e-100) / WORD_NORM;
    pc_rounding rounding;
    int16_t *values = (void *)(job->panel + i * ROW_STEP);
    pc_kernel()->round_to_words(job->width, 1 / unit, &(pc_column){PAUCA_FLOAT64, row, 0, NULL},
                                values, &rounding);
    job->words[i] = (pc_words){values, unit, 0, 0};
    job->errors[i] += rounding.lost * unit * unit;
}

static void transpose_rows(void *arg, int64_t task, void *scratch)
{
    const panel_job *job = arg;
    int64_t n = job->gram->count;
    int64_t first = task * TRANSPOSED;
    int64_t height = min_int(TRANSPOSED, n - first);
    double *rows = job->words ? scratch : (void *)(job->panel + first * ROW_STEP);
    int64_t step = job->words ? job->width + 8 : ROW_STEP / (int64_t)sizeof *rows;
    for (int64_t k = 0; k < job->width; k++)
        for (int64_t i = 0; i < height; i++)
            rows[i * step + k] = job->columns[k * n + first + i];
    for (int64_t i = 0; job->words && i < height; i++)
        round_row(job, first + i, rows + i * step);
}

/* Adds the panel's products to a band of rows, as far as the diagonal. */
static void add_band(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const panel_job *job = arg;
    int64_t n = job->gram->count;
    int64_t first = (divide_up(n, BAND) - 1 - task) * BAND; /* the longest go first */
    int64_t height = min_int(BAND, n - first);
    double *out = pc_gram_row(job->gram, first);
    const double *band[BAND];
    for (int64_t i = 0; i < height; i++) {
        band[i] = job->rows[first + i];
        if (job->is_first)
            CLEAR(out + i * job->gram->step, first + height);
    }
    if (job->words)
        pc_kernel()->cross_words(job->width, job->words + first, height, job->words, first + height,
                                 out, job->gram->step);
    else
        pc_kernel()->cross(job->width,
                           &(pc_vectors){PAUCA_FLOAT64, first + height, job->rows, NULL}, band,
                           height, 1, out, 1, job->gram->step);
}

bool pc_gram_of_rows(const pc_design *design, const pc_gram *gram, double *rounding)
{
    pauca_context *ctx = design->ctx;
    double since = pc_now();
    int64_t n = design->n;
    int64_t widest = ROW_BYTES / (int64_t)(rounding ? sizeof(int16_t) : sizeof(double));
    size_t scratch = rounding ? (size_t)(widest + 8) * TRANSPOSED * sizeof(double) : 0;
    panel_job job = {gram, true};
    bool ok = NEW(ctx, job.columns, min_int(widest, design->p) * n) &&
              NEW(ctx, job.panel, ROW_STEP * n) && NEW(ctx, job.rows, n) &&
              (!rounding || (NEW(ctx, job.words, n) && NEW_ZEROS(ctx, job.errors, n)));
    for (int64_t i = 0; ok && i < n; i++)
        job.rows[i] = job.panel + i * ROW_STEP;
    for (int64_t first = 0; ok && first < design->p; first += widest, job.is_first = false) {
        job.width = min_int(widest, design->p - first);
        double elements = (double)(n * job.width);
        ok = pc_design_columns(design, first, job.width, job.columns) &&
             pc_parallel_for(ctx, divide_up(n, TRANSPOSED), elements, scratch, transpose_rows,
                             &job) &&
             pc_parallel_for(ctx, divide_up(n, BAND), 0.015 * (double)n * elements, 0, add_band,
                             &job);
    }
    if (ok && rounding)
        *rounding = pc_sum(n, job.errors);
    free(job.columns);
    free(job.panel);
    free((void *)job.rows);
    free(job.words);
    free(job.errors);
    pc_charge(ctx, PHASE_GRAM, since);
    return ok;
}
