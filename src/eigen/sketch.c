#include "eigen/sketch.h"

#include "core/threads.h"
#include "matrix/dense.h"

enum {
    MOST_ROWS = 1 << 19,   /* with more, an element has too few levels */
    LEAST_VARIABLES = 257, /* with fewer, the exact Gram matrix is cheap and serves proofs too */
    LARGEST_STORED = 6144,
    CACHED_PAIRS = 96 /* of a panel, that stay in the first cache */
};
static const double LEAST_PRODUCTS = 4e7; /* in a Gram matrix that is worth avoiding */

bool pc_suits_sketch(const pc_covariance *cov)
{
    for (int view = 0; view < cov->views; view++)
        if (cov->sources[view].is_sparse || cov->sources[view].is_operator)
            return false;
    double bytes = 2 * pc_sketch_entries(cov);
    return cov->pencil.n >= LEAST_VARIABLES && cov->designs[0].n <= MOST_ROWS &&
           pc_sketch_entries(cov) * (double)cov->pencil.n >= LEAST_PRODUCTS &&
           pc_spare_memory(2 * bytes) >= 2 * bytes;
}

/* Rounding turns a variable by an angle whose sine is at most sqrt(n) / 2 SKETCH_NORM. */
double pc_sketch_error(const pc_covariance *cov)
{
    return 1.01 * sqrt((double)cov->designs[0].n) / SKETCH_NORM + 1e-9;
}

static void round_panel(void *arg, int64_t panel, void *scratch)
{
    const pc_covariance *cov = arg;
    int view = panel >= pc_sketch_panels(cov, 0);
    const pc_design *design = &cov->designs[view];
    int64_t first = (panel - view * pc_sketch_panels(cov, 0)) * WORD_PANEL_COLS;
    pc_block X =
        pc_dense_columns(&design->X->dense, first, min_int(WORD_PANEL_COLS, design->p - first));
    const double *weight = cov->weight + cov->first[view] + first;
    const double *ridge = cov->ridge + cov->first[view] + first;
    double scale[WORD_PANEL_COLS] = {0};
    double gain[WORD_PANEL_COLS] = {0};
    double *centres = scratch;
    CLEAR(centres, max_int(cov->c_terms.count, 1) * WORD_PANEL_COLS);
    for (int64_t j = 0; j < X.cols; j++) {
        scale[j] = design->scale[first + j];
        gain[j] = SKETCH_NORM * (cov->pencil.has_c ? weight[j] : 1);
        centres[j] = design->centre[first + j];
        for (int64_t c = 0; weight[j] > 0 && c < cov->c_terms.count; c++)
            centres[c * WORD_PANEL_COLS + j] =
                design->centre[first + j] + cov->c_terms.vectors[c * cov->pencil.step + first + j] *
                                                cov->class_unit / weight[j] / scale[j];
    }
    double squares[WORD_PANEL_COLS];
    pc_kernel()->round_to_panel(
        &(pc_panel_source){X, centres, scale, gain, cov->classes, design->root},
        pc_sketch_column(&cov->sketch, panel * WORD_PANEL_COLS), squares);
    for (int64_t j = 0; j < X.cols; j++) {
        double norm = cov->pencil.has_c ? sqrt(max_real(1 - ridge[j], 0)) : weight[j];
        double *to = cov->sketch.scale + cov->first[view] + first + j;
        *to = squares[j] < 0x1p30 ? (squares[j] > 0 ? norm / sqrt(squares[j]) : 0) : NAN;
    }
}

void pc_multiply_panels(const uint32_t *panels, int64_t count, int64_t pairs, pc_word_pairs vectors,
                        int32_t *sums, int64_t step)
{
    for (int64_t t = 0; t < vectors.count; t++)
        CLEAR(sums + t * step, count * WORD_PANEL_COLS);
    int64_t chunk = divide_up(pairs, divide_up(pairs, CACHED_PAIRS));
    for (int64_t k = 0; k < count; k++) {
        for (int64_t i = 0; i < pairs; i += chunk) {
            pc_word_pairs part = {vectors.count, vectors.step, vectors.words + i * vectors.step};
            pc_kernel()->cross_panel(min_int(chunk, pairs - i),
                                     panels + (k * pairs + i) * WORD_PANEL_COLS, &part,
                                     sums + k * WORD_PANEL_COLS, step);
        }
    }
}

/* One panel's rows up to the diagonal, and their mirror image. The longest go first. */
static void store_panel(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    enum { STEP = SKETCH_STRIP * WORD_PANEL_COLS };
    const pc_covariance *cov = arg;
    const pc_sketch *sketch = &cov->sketch;
    int64_t own = pc_sketch_columns(cov) - (task + 1) * WORD_PANEL_COLS;
    int64_t step = pc_sketch_row(cov, 1) - pc_sketch_row(cov, 0);
    int64_t height = task > 0 ? WORD_PANEL_COLS : pc_sketch_place(cov, cov->pencil.n - 1) + 1 - own;
    int32_t sums[WORD_PANEL_COLS * STEP];
    for (int64_t first = 0; first <= own && pc_alive(cov->pencil.ctx); first += STEP) {
        int64_t width = min_int(STEP, own + WORD_PANEL_COLS - first);
        pc_multiply_panels(pc_sketch_column(sketch, first), width / WORD_PANEL_COLS, sketch->pairs,
                           (pc_word_pairs){height, WORD_PANEL_COLS, pc_sketch_column(sketch, own)},
                           sums, STEP);
        for (int64_t t = 0; t < height; t++)
            COPY(sketch->gram + (own + t) * step + first, sums + t * STEP, width);
        for (int64_t j = 0; j < width; j++)
            for (int64_t t = 0; t < height; t++)
                sketch->gram[(first + j) * step + own + t] = sums[t * STEP + j];
    }
}

/* The survey alone computes every row, which is twice the work of the symmetric matrix. On very
 * short data that is still less than writing the matrix and reading it back. */
static bool is_worth_storing(const pc_covariance *cov)
{
    double bytes = 4 * (double)pc_sketch_columns(cov) * (double)pc_sketch_columns(cov);
    return cov->pencil.n <= LARGEST_STORED && cov->designs[0].n * 24 >= cov->pencil.n &&
           pc_spare_memory(2 * bytes) >= 2 * bytes;
}

bool pc_build_sketch(pc_covariance *cov)
{
    pauca_context *ctx = cov->pencil.ctx;
    pc_sketch *sketch = &cov->sketch;
    int64_t columns = pc_sketch_columns(cov);
    size_t centres = (size_t)(max_int(cov->c_terms.count, 1) * WORD_PANEL_COLS) * sizeof(double);
    sketch->pairs = divide_up(cov->designs[0].n, 2);
    if (!NEW(ctx, sketch->panels, columns * sketch->pairs) ||
        !NEW(ctx, sketch->scale, cov->pencil.n) ||
        !pc_parallel_for(ctx, columns / WORD_PANEL_COLS, pc_sketch_entries(cov), centres,
                         round_panel, cov))
        return false;
    if (isnan(pc_sum(cov->pencil.n, sketch->scale))) {
        pc_sketch_free(sketch);
        return true;
    }
    return !is_worth_storing(cov) ||
           (NEW(ctx, sketch->gram, columns * (columns + WORD_PANEL_COLS / 2)) &&
            pc_parallel_for(ctx, columns / WORD_PANEL_COLS,
                            0.005 * pc_sketch_entries(cov) * (double)columns, 0, store_panel, cov));
}

void pc_sketch_free(pc_sketch *sketch)
{
    free(sketch->panels);
    free(sketch->scale);
    free(sketch->gram);
    *sketch = (pc_sketch){0};
}
