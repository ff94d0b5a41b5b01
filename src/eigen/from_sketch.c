/* Each variable is rounded to whole numbers, with a norm of at most LEVELS. By the Cauchy-Schwarz
 * inequality every product then fits in 32 bits, however many rows there are. The products are
 * exact, so the rough pencil is that of slightly different data, and as definite as the true one.
 */
#include "core/threads.h"
#include "eigen/access.h"
#include "matrix/dense.h"

enum {
    LEVELS = 32000,
    MOST_ROWS = 1 << 19,   /* with more, an element has too few levels */
    LEAST_VARIABLES = 257, /* with fewer, the exact Gram matrix is cheap and serves proofs too */
    LARGEST_STORED = 6144,
    STRIP = 8,        /* panels whose products are widened together */
    CACHED_PAIRS = 96 /* of a panel, that stay in the first cache */
};
static const double LEAST_PRODUCTS = 4e7; /* in a Gram matrix that is worth avoiding */
static const double CACHED_ENTRIES = 6e6;

static int64_t panels_of(const pc_covariance *cov, int view)
{
    return divide_up(cov->first[view + 1] - cov->first[view], WORD_PANEL_COLS);
}

/* Of all the panels together. */
static int64_t columns_of(const pc_covariance *cov)
{
    return (panels_of(cov, 0) + panels_of(cov, 1)) * WORD_PANEL_COLS;
}

static int64_t place_of(const pc_covariance *cov, int64_t variable)
{
    int view = pc_view_of(cov, variable);
    return variable - cov->first[view] + view * panels_of(cov, 0) * WORD_PANEL_COLS;
}

/* Its words are WORD_PANEL_COLS apart. */
static uint32_t *column_at(const pc_sketch *sketch, int64_t place)
{
    return sketch->panels + place / WORD_PANEL_COLS * WORD_PANEL_COLS * sketch->pairs +
           place % WORD_PANEL_COLS;
}

static int32_t *stored_row(const pc_covariance *cov, int64_t place)
{
    return cov->sketch.gram + place * (columns_of(cov) + WORD_PANEL_COLS / 2);
}

static double entries_of(const pc_covariance *cov)
{
    return (double)columns_of(cov) * (double)cov->designs[0].n;
}

bool pc_suits_sketch(const pc_covariance *cov)
{
    for (int view = 0; view < cov->views; view++)
        if (cov->sources[view].is_sparse || cov->sources[view].is_operator)
            return false;
    double bytes = 2 * entries_of(cov);
    return cov->pencil.n >= LEAST_VARIABLES && cov->designs[0].n <= MOST_ROWS &&
           entries_of(cov) * (double)cov->pencil.n >= LEAST_PRODUCTS &&
           pc_spare_memory(2 * bytes) >= 2 * bytes;
}

/* Rounding turns a variable by an angle whose sine is at most sqrt(n) / 2 LEVELS. */
double pc_sketch_error(const pc_covariance *cov)
{
    return 1.01 * sqrt((double)cov->designs[0].n) / LEVELS + 1e-9;
}

static void round_panel(void *arg, int64_t panel, void *scratch)
{
    const pc_covariance *cov = arg;
    int view = panel >= panels_of(cov, 0);
    const pc_design *design = &cov->designs[view];
    int64_t first = (panel - view * panels_of(cov, 0)) * WORD_PANEL_COLS;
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
        gain[j] = LEVELS * (cov->pencil.has_c ? weight[j] : 1);
        centres[j] = design->centre[first + j];
        for (int64_t c = 0; weight[j] > 0 && c < cov->c_terms.count; c++)
            centres[c * WORD_PANEL_COLS + j] =
                design->centre[first + j] + cov->c_terms.vectors[c * cov->pencil.step + first + j] *
                                                cov->class_unit / weight[j] / scale[j];
    }
    double squares[WORD_PANEL_COLS];
    pc_kernel()->round_to_panel(
        &(pc_panel_source){X, centres, scale, gain, cov->classes, design->root},
        column_at(&cov->sketch, panel * WORD_PANEL_COLS), squares);
    for (int64_t j = 0; j < X.cols; j++) {
        double norm = cov->pencil.has_c ? sqrt(max_real(1 - ridge[j], 0)) : weight[j];
        double *to = cov->sketch.scale + cov->first[view] + first + j;
        *to = squares[j] < 0x1p30 ? (squares[j] > 0 ? norm / sqrt(squares[j]) : 0) : NAN;
    }
}

/* sums[t * step + j] = the product of vector t with column j of `count` panels. */
static void multiply_panels(const uint32_t *panels, int64_t count, int64_t pairs,
                            pc_word_pairs vectors, int32_t *sums, int64_t step)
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
    enum { STEP = STRIP * WORD_PANEL_COLS };
    const pc_covariance *cov = arg;
    const pc_sketch *sketch = &cov->sketch;
    int64_t own = columns_of(cov) - (task + 1) * WORD_PANEL_COLS;
    int64_t step = stored_row(cov, 1) - stored_row(cov, 0);
    int64_t height = task > 0 ? WORD_PANEL_COLS : place_of(cov, cov->pencil.n - 1) + 1 - own;
    int32_t sums[WORD_PANEL_COLS * STEP];
    for (int64_t first = 0; first <= own && pc_alive(cov->pencil.ctx); first += STEP) {
        int64_t width = min_int(STEP, own + WORD_PANEL_COLS - first);
        multiply_panels(column_at(sketch, first), width / WORD_PANEL_COLS, sketch->pairs,
                        (pc_word_pairs){height, WORD_PANEL_COLS, column_at(sketch, own)}, sums,
                        STEP);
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
    double bytes = 4 * (double)columns_of(cov) * (double)columns_of(cov);
    return cov->pencil.n <= LARGEST_STORED && cov->designs[0].n * 24 >= cov->pencil.n &&
           pc_spare_memory(2 * bytes) >= 2 * bytes;
}

bool pc_build_sketch(pc_covariance *cov)
{
    pauca_context *ctx = cov->pencil.ctx;
    pc_sketch *sketch = &cov->sketch;
    int64_t columns = columns_of(cov);
    size_t centres = (size_t)(max_int(cov->c_terms.count, 1) * WORD_PANEL_COLS) * sizeof(double);
    sketch->pairs = divide_up(cov->designs[0].n, 2);
    if (!NEW(ctx, sketch->panels, columns * sketch->pairs) ||
        !NEW(ctx, sketch->scale, cov->pencil.n) ||
        !pc_parallel_for(ctx, columns / WORD_PANEL_COLS, entries_of(cov), centres, round_panel,
                         cov))
        return false;
    if (isnan(pc_sum(cov->pencil.n, sketch->scale))) {
        pc_sketch_free(sketch);
        return true;
    }
    return !is_worth_storing(cov) ||
           (NEW(ctx, sketch->gram, columns * (columns + WORD_PANEL_COLS / 2)) &&
            pc_parallel_for(ctx, columns / WORD_PANEL_COLS,
                            0.005 * entries_of(cov) * (double)columns, 0, store_panel, cov));
}

void pc_sketch_free(pc_sketch *sketch)
{
    free(sketch->panels);
    free(sketch->scale);
    free(sketch->gram);
    *sketch = (pc_sketch){0};
}

/* Destination t gets the products with vector t, times its factor. */
static void correlate(const pc_covariance *cov, pc_word_pairs vectors, const double *factors,
                      const pc_destination *destinations)
{
    enum { STEP = STRIP * WORD_PANEL_COLS };
    const pc_sketch *sketch = &cov->sketch;
    int32_t sums[WIDEST_BATCH * STEP];
    for (int view = 0; view < cov->views; view++) {
        for (int64_t first = cov->first[view]; first < cov->first[view + 1]; first += STEP) {
            int64_t width = min_int(STEP, cov->first[view + 1] - first);
            multiply_panels(column_at(sketch, place_of(cov, first)),
                            divide_up(width, WORD_PANEL_COLS), sketch->pairs, vectors, sums, STEP);
            for (int64_t t = 0; t < vectors.count; t++)
                pc_kernel()->widen_sums(width, sums + t * STEP, factors[t], sketch->scale + first,
                                        destinations[t].to[view] + first);
        }
    }
}

/* Copies the variables side by side into rows of `step` words. */
static void gather(const pc_covariance *cov, const int64_t *variables, int64_t count,
                   uint32_t *words, int64_t step)
{
    for (int64_t k = 0; k < count; k++) {
        const uint32_t *column = column_at(&cov->sketch, place_of(cov, variables[k]));
        for (int64_t i = 0; i < cov->sketch.pairs; i++)
            words[i * step + k] = column[i * WORD_PANEL_COLS];
    }
}

static bool rows(const pc_covariance *cov, const int64_t *variables, int64_t count,
                 const pc_destination *destinations)
{
    const pc_sketch *sketch = &cov->sketch;
    double factors[WIDEST_BATCH] = {0};
    for (int64_t k = 0; k < count; k++) {
        factors[k] = sketch->scale[variables[k]];
        for (int view = 0; sketch->gram && view < cov->views; view++) {
            int64_t first = cov->first[view];
            pc_kernel()->widen_sums(
                cov->designs[view].p,
                stored_row(cov, place_of(cov, variables[k])) + place_of(cov, first), factors[k],
                sketch->scale + first, destinations[k].to[view] + first);
        }
    }
    uint32_t *words = NULL;
    if (sketch->gram || !NEW(cov->pencil.ctx, words, count * sketch->pairs))
        return sketch->gram != NULL;
    gather(cov, variables, count, words, count);
    correlate(cov, (pc_word_pairs){count, count, words}, factors, destinations);
    free(words);
    return true;
}

static bool multiply_by_rows(const pc_covariance *cov, const pc_point *point,
                             const pc_destination *destinations)
{
    double *row = NULL;
    if (!NEW(cov->pencil.ctx, row, cov->pencil.n))
        return false;
    for (int view = 0; view < cov->views; view++)
        for (int own = 0; own < cov->views; own++)
            CLEAR(destinations[own].to[view] + cov->first[view], cov->designs[view].p);
    for (int64_t k = 0; k < point->count; k++) {
        rows(cov, &point->at[k], 1, &(pc_destination){{row, row}});
        for (int view = 0; view < cov->views; view++)
            pc_axpy(cov->designs[view].p, point->x[k], row + cov->first[view],
                    destinations[pc_view_of(cov, point->at[k])].to[view] + cov->first[view]);
    }
    free(row);
    return true;
}

/* Rounds r to a column of `words`, leaves in r what was lost, and returns the column's factor. */
static double round_scores(double *r, int64_t pairs, uint32_t *words, int64_t step)
{
    double factor = sqrt(pc_dot(2 * pairs, r, r)) / LEVELS + NEGLIGIBLE;
    for (int64_t i = 0; i < pairs; i++) {
        long halves[2];
        for (int64_t h = 0; h < 2; h++) {
            halves[h] = lrint(r[2 * i + h] / factor);
            r[2 * i + h] -= (double)halves[h] * factor;
        }
        words[i * step] = (uint16_t)halves[0] | (uint32_t)(uint16_t)halves[1] << 16;
    }
    return factor;
}

/* The scores go as two digits, which makes the product agree with the rows to nine figures. */
static bool multiply(const pc_covariance *cov, const pc_point *point,
                     const pc_destination *destinations)
{
    const pc_sketch *sketch = &cov->sketch;
    if (sketch->gram)
        return multiply_by_rows(cov, point, destinations);
    int64_t n = cov->pencil.n;
    int64_t count = 2 * (int64_t)cov->views;
    double *R = NULL;
    double *low = NULL;
    uint32_t *words = NULL;
    bool ok = NEW_ZEROS(cov->pencil.ctx, R, count * sketch->pairs) &&
              NEW(cov->pencil.ctx, low, cov->views * n) &&
              NEW(cov->pencil.ctx, words, count * sketch->pairs);
    for (int64_t k = 0; ok && k < point->count; k++) {
        const uint32_t *column = column_at(sketch, place_of(cov, point->at[k]));
        double *r = R + 2 * sketch->pairs * pc_view_of(cov, point->at[k]);
        double x = point->x[k] * sketch->scale[point->at[k]];
        for (int64_t i = 0; i < sketch->pairs; i++) {
            r[2 * i] += x * (int16_t)column[i * WORD_PANEL_COLS];
            r[2 * i + 1] += x * (int16_t)(column[i * WORD_PANEL_COLS] >> 16);
        }
    }
    double factors[4] = {0};
    pc_destination digits[4] = {0};
    for (int64_t t = 0; ok && t < count; t++) {
        factors[t] = round_scores(R + t / 2 * 2 * sketch->pairs, sketch->pairs, words + t, count);
        digits[t] =
            t % 2 ? (pc_destination){{low + t / 2 * n, low + t / 2 * n}} : destinations[t / 2];
    }
    if (ok)
        correlate(cov, (pc_word_pairs){count, count, words}, factors, digits);
    for (int own = 0; ok && own < cov->views; own++)
        for (int view = 0; view < cov->views; view++)
            pc_axpy(cov->designs[view].p, 1, low + own * n + cov->first[view],
                    destinations[own].to[view] + cov->first[view]);
    free(R);
    free(low);
    free(words);
    return ok;
}

static bool block(const pc_covariance *cov, const int64_t *variables, int64_t count, double *out,
                  int64_t step)
{
    const pc_sketch *sketch = &cov->sketch;
    int64_t width = round_up(count, WORD_PANEL_COLS);
    uint32_t *panels = NULL;
    int32_t *sums = NULL;
    double *scales = NULL;
    bool ok = (sketch->gram || NEW_ZEROS(cov->pencil.ctx, panels, width * sketch->pairs)) &&
              NEW(cov->pencil.ctx, sums, WORD_PANEL_COLS * width) &&
              NEW(cov->pencil.ctx, scales, count);
    for (int64_t a = 0; ok && a < count; a++) {
        int32_t *own_sums = sums + a % WORD_PANEL_COLS * width;
        scales[a] = sketch->scale[variables[a]];
        if (sketch->gram) {
            const int32_t *row = stored_row(cov, place_of(cov, variables[a]));
            for (int64_t b = 0; b < a; b++)
                own_sums[b] = row[place_of(cov, variables[b])];
        } else if (a % WORD_PANEL_COLS == 0) {
            pc_word_pairs own = {min_int(WORD_PANEL_COLS, count - a), WORD_PANEL_COLS,
                                 panels + a * sketch->pairs};
            gather(cov, variables + a, own.count, panels + a * sketch->pairs, WORD_PANEL_COLS);
            multiply_panels(panels, a / WORD_PANEL_COLS + 1, sketch->pairs, own, sums, width);
        }
        pc_kernel()->widen_sums(a, own_sums, scales[a], scales, out + a * step);
    }
    free(panels);
    free(sums);
    free(scales);
    return ok;
}

static pc_costs costs(const pc_covariance *cov)
{
    double samples = (double)cov->designs[0].n;
    if (cov->sketch.gram)
        return (pc_costs){.term = 25 + 0.25 * (double)cov->pencil.n, .entry = 3};
    return (pc_costs){.pass =
                          500 + (entries_of(cov) > CACHED_ENTRIES ? 0.12 : 0.04) * entries_of(cov),
                      .row = 0.01 * entries_of(cov),
                      .batch = entries_of(cov) > CACHED_ENTRIES ? WIDEST_BATCH : 0,
                      .term = 1.5 * samples,
                      .member = samples,
                      .entry = 2 + 0.004 * samples};
}

const pc_gram_access pc_from_sketch = {rows, multiply, block, costs};
