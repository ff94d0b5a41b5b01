/* Passes over a dense X, in the order that it lies in memory. */
#include "matrix/dense.h"

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/gram_parent.h"

enum { GROUP = 48, MOST_BANDS = 16, LEAST_BAND_ELEMENTS = 1 << 16 };

/* A pass over a narrow row-major X, in bands of rows that each have `length` sums of their own. */
typedef struct {
    const pc_design *design;
    int64_t count, height, length;
    double *sums;
    const double *shift, *w, *v;
    const pc_probe *probe;
} bands;

/* False if the pass is not to be split, or has failed. Free the sums otherwise. */
static bool run_bands(bands *b, int64_t cols, int64_t sums_per_column, pc_task task)
{
    const pc_design *design = b->design;
    int64_t count = min_int(design->n * cols / LEAST_BAND_ELEMENTS, MOST_BANDS);
    if (cols < design->p || count < 2 || !pc_is_narrow_by_rows(design))
        return false;
    b->height = round_up(divide_up(design->n, count), 8);
    b->count = divide_up(design->n, b->height);
    b->length = round_up(sums_per_column * cols, 8);
    if (NEW_ZEROS(design->ctx, b->sums, b->count * b->length) &&
        pc_parallel_for(design->ctx, b->count, 0.1 * (double)(design->n * cols), 0, task, b))
        return true;
    free(b->sums);
    return false;
}

static pc_block band_of(const bands *b, int64_t band)
{
    pc_block X = b->design->X->dense;
    X.values = pc_dense_at(&X, band * b->height, 0);
    X.rows = min_int(b->height, X.rows - band * b->height);
    return X;
}

static pc_moments moments_of_band(const bands *b, int64_t band)
{
    double *sums = b->sums + band * b->length;
    int64_t p = b->design->p;
    return (pc_moments){sums, sums + p, sums + 2 * p, sums + 3 * p, sums + 4 * p};
}

static void moments_task(void *arg, int64_t band, void *scratch)
{
    (void)scratch;
    const bands *b = arg;
    pc_block X = band_of(b, band);
    pc_moments out = moments_of_band(b, band);
    int64_t i = band * b->height;
    pc_kernel()->moments(&X, b->shift, b->w ? b->w + i : NULL, b->v + i, &out);
}

static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    pc_block X = pc_dense_columns(&design->X->dense, first, count);
    for (int64_t j = 0; j < count; j++)
        shift[j] = pc_element(X.type, pc_dense_at(&X, typical_row, j), 0);
    bands b = {design, .shift = shift, .w = w, .v = v};
    if (!run_bands(&b, count, 5, moments_task)) {
        pc_kernel()->moments(&X, shift, w, v, out);
        return;
    }
    for (int64_t band = 0; band < b.count; band++) {
        pc_moments m = moments_of_band(&b, band);
        for (int64_t j = 0; j < count; j++) {
            out->sum[j] = m.sum[j] + (band ? out->sum[j] : 0);
            out->squares[j] = m.squares[j] + (band ? out->squares[j] : 0);
            out->dot[j] = m.dot[j] + (band ? out->dot[j] : 0);
            out->low[j] = band ? min_real(m.low[j], out->low[j]) : m.low[j];
            out->high[j] = band ? max_real(m.high[j], out->high[j]) : m.high[j];
        }
    }
    free(b.sums);
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    const pc_block *X = &design->X->dense;
    for (int64_t i = 0; i < design->n; i++)
        x[i] = pc_element(X->type, pc_dense_at(X, i, j), 0);
    pc_tally_reads(design, design->n, 1);
}

/* X is row-major, and begins at row `first_row`. */
static void correlate_rows(const pc_block *X, int64_t first_row, const double *centre,
                           const pc_probe *probe, double *out, int64_t out_step)
{
    for (int64_t i = 0; i < X->rows; i += GROUP) {
        const void *vectors[GROUP];
        pc_vectors rows = {X->type, min_int(GROUP, X->rows - i), vectors, NULL};
        for (int64_t k = 0; k < rows.count; k++)
            vectors[k] = pc_dense_at(X, i + k, 0);
        pc_kernel()->combine(X->cols, &rows, centre,
                             probe->interleaved + (first_row + i) * probe->width, probe->count, out,
                             out_step);
    }
}

static void correlate_task(void *arg, int64_t band, void *scratch)
{
    (void)scratch;
    const bands *b = arg;
    pc_block X = band_of(b, band);
    correlate_rows(&X, band * b->height, b->design->centred ? b->design->centre : NULL, b->probe,
                   b->sums + band * b->length, X.cols);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    enum { CHUNK = 4096 };
    pc_block X = pc_dense_columns(&design->X->dense, first, count);
    const double *centre = design->centred ? design->centre + first : NULL;
    const void *vectors[GROUP];
    for (int64_t t = 0; t < probe->count; t++)
        CLEAR(out + t * out_step, count);

    bands b = {design, .probe = probe};
    if (run_bands(&b, count, probe->count, correlate_task)) {
        for (int64_t band = 0; band < b.count; band++)
            for (int64_t t = 0; t < probe->count; t++)
                pc_axpy(count, 1, b.sums + band * b.length + t * count, out + t * out_step);
        free(b.sums);
    } else if (X.row_major) {
        correlate_rows(&X, 0, centre, probe, out, out_step);
    }
    for (int64_t j = 0; !X.row_major && j < count; j += GROUP) {
        pc_vectors cols = {X.type, min_int(GROUP, count - j), vectors, centre ? centre + j : NULL};
        for (int64_t i = 0; i < X.rows; i += CHUNK) {
            const double *parts[MOST_PROBES];
            for (int64_t t = 0; t < probe->count; t++)
                parts[t] = probe->weighted[t] + i;
            for (int64_t k = 0; k < cols.count; k++)
                vectors[k] = pc_dense_at(&X, i, j + k);
            pc_kernel()->cross(min_int(CHUNK, X.rows - i), &cols, parts, probe->count, 1, out + j,
                               1, out_step);
        }
    }
}

double pc_dense_pair_cost(const pc_design *design)
{
    double rows = (double)(design->parent ? design->parent->left_out : design->n);
    bool in_words = pc_type_size(design->X->dense.type) == 1 && rows >= LEAST_WORD_ROWS;
    return (in_words ? 0.005 : 0.012) * rows + 1;
}

const pc_storage *pc_dense_storage(void)
{
    static const pc_storage storage = {
        moments,      read_column,   correlate_range,    pc_dense_pair_cost, pc_dense_select,
        pc_dense_dot, pc_dense_axpy, pc_dense_correlate, pc_dense_add,       pc_dense_gram,
        false};
    return &storage;
}
