#include "eigen/access.h"
#include "eigen/sketch.h"

static const double CACHED_ENTRIES = 6e6;

/* Destination t gets the products with vector t, times its factor. */
static void correlate(const pc_covariance *cov, pc_word_pairs vectors, const double *factors,
                      const pc_destination *destinations)
{
    enum { STEP = SKETCH_STRIP * WORD_PANEL_COLS };
    const pc_sketch *sketch = &cov->sketch;
    int32_t sums[WIDEST_BATCH * STEP];
    for (int view = 0; view < cov->views; view++) {
        for (int64_t first = cov->first[view]; first < cov->first[view + 1]; first += STEP) {
            int64_t width = min_int(STEP, cov->first[view + 1] - first);
            pc_multiply_panels(pc_sketch_column(sketch, pc_sketch_place(cov, first)),
                               divide_up(width, WORD_PANEL_COLS), sketch->pairs, vectors, sums,
                               STEP);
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
        const uint32_t *column = pc_sketch_column(&cov->sketch, pc_sketch_place(cov, variables[k]));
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
            pc_kernel()->widen_sums(cov->designs[view].p,
                                    pc_sketch_row(cov, pc_sketch_place(cov, variables[k])) +
                                        pc_sketch_place(cov, first),
                                    factors[k], sketch->scale + first,
                                    destinations[k].to[view] + first);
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
    double factor = sqrt(pc_dot(2 * pairs, r, r)) / SKETCH_NORM + NEGLIGIBLE;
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
        const uint32_t *column = pc_sketch_column(sketch, pc_sketch_place(cov, point->at[k]));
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
            const int32_t *row = pc_sketch_row(cov, pc_sketch_place(cov, variables[a]));
            for (int64_t b = 0; b < a; b++)
                own_sums[b] = row[pc_sketch_place(cov, variables[b])];
        } else if (a % WORD_PANEL_COLS == 0) {
            pc_word_pairs own = {min_int(WORD_PANEL_COLS, count - a), WORD_PANEL_COLS,
                                 panels + a * sketch->pairs};
            gather(cov, variables + a, own.count, panels + a * sketch->pairs, WORD_PANEL_COLS);
            pc_multiply_panels(panels, a / WORD_PANEL_COLS + 1, sketch->pairs, own, sums, width);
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
    return (pc_costs){.pass = 500 + (pc_sketch_entries(cov) > CACHED_ENTRIES ? 0.12 : 0.04) *
                                        pc_sketch_entries(cov),
                      .row = 0.01 * pc_sketch_entries(cov),
                      .batch = pc_sketch_entries(cov) > CACHED_ENTRIES ? WIDEST_BATCH : 0,
                      .term = 1.5 * samples,
                      .member = samples,
                      .entry = 2 + 0.004 * samples};
}

const pc_gram_access pc_from_sketch = {rows, multiply, block, costs};
