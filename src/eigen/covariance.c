#include "eigen/covariance.h"

#include <inttypes.h>

#include "eigen/products.h"
#include "matrix/gram.h"

/* The Gram matrix is kept if it is this small, or if it fits and a row costs much more than a copy.
 */
enum { SMALL_GRAM = 640, LARGEST_GRAM = 4096 };
static const double COSTLY_ENTRY = 4;

/* The products of the narrower view's columns with the other's. The weights are still ones. */
static bool store_cross_products(pc_covariance *cov, double *gram)
{
    int narrow = cov->designs[1].p < cov->designs[0].p;
    int64_t step = cov->designs[0].step;
    int64_t end = cov->first[narrow + 1];
    double *R = NULL;
    bool ok = NEW(cov->pencil.ctx, R, ROW_BATCH * step);
    for (int64_t first = cov->first[narrow]; ok && first < end; first += ROW_BATCH) {
        int64_t count = min_int(ROW_BATCH, end - first);
        pc_destination destinations[ROW_BATCH];
        for (int64_t k = 0; k < count; k++) {
            pc_read_variable(cov, first + k, R + k * step);
            destinations[k].to[!narrow] = gram + (first + k) * cov->gram_step;
        }
        ok = pc_correlate_view(cov, !narrow, R, count, destinations);
        for (int64_t j = cov->first[!narrow]; ok && j < cov->first[!narrow + 1]; j++)
            for (int64_t i = first; i < first + count; i++)
                gram[j * cov->gram_step + i] = gram[i * cov->gram_step + j];
    }
    free(R);
    return ok;
}

static bool store_gram(pc_covariance *cov)
{
    if (cov->views == 1) {
        pc_gram gram = {0};
        bool ok = pc_gram_of_all(&cov->designs[0], &gram);
        cov->gram = gram.values;
        cov->gram_step = gram.step;
        return ok;
    }
    cov->gram_step = cov->pencil.step;
    bool ok = NEW(cov->pencil.ctx, cov->gram, cov->pencil.n * cov->gram_step);
    for (int view = 0; ok && view < 2; view++) {
        pc_gram gram = {0};
        ok = pc_gram_of_all(&cov->designs[view], &gram);
        for (int64_t k = 0, first = cov->first[view]; ok && k < gram.count; k++)
            COPY(cov->gram + (first + k) * cov->gram_step + first, pc_gram_row(&gram, k),
                 gram.count);
        free(gram.values);
    }
    return ok && store_cross_products(cov, cov->gram);
}

static bool open_view(pc_covariance *cov, int view, const pauca_matrix *X,
                      const double *row_weights)
{
    pauca_context *ctx = cov->pencil.ctx;
    pc_design *design = &cov->designs[view];
    double *zeros = NULL;
    bool ok = pc_source_open(ctx, X, &cov->sources[view]);
    cov->sources[view].name = view ? "Y" : "X";
    ok = ok && pc_design_init(design, ctx, &cov->sources[view], row_weights, true) &&
         NEW_ZEROS(ctx, zeros, design->step) &&
         pc_design_measure(design, zeros, cov->ridge); /* the products with 0 leave it 0 */
    free(zeros);
    return ok;
}

bool pc_covariance_open(pc_covariance *cov, pauca_context *ctx, pc_gram_role role,
                        const pauca_matrix *X, const pauca_matrix *Y, const double *row_weights)
{
    pc_pencil *pencil = &cov->pencil;
    if (X->rows < 2)
        return pc_fail(ctx, PAUCA_INVALID_DATA, "X has 1 sample, but a covariance needs 2 or more");
    if (Y && Y->rows != X->rows)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "X and Y have inconsistent numbers of samples: %" PRId64 " and %" PRId64,
                       X->rows, Y->rows);
    int64_t n = X->cols + (Y ? Y->cols : 0);
    cov->role = role;
    cov->views = Y ? 2 : 1;
    cov->first[1] = X->cols;
    cov->first[2] = n;
    if (!pc_pencil_init(pencil, ctx, n) || !NEW(ctx, cov->weight, n) ||
        !NEW_ZEROS(ctx, cov->ridge, n) || !open_view(cov, 0, X, row_weights) ||
        (Y && !open_view(cov, 1, Y, row_weights)))
        return false;
    for (int64_t i = 0; i < n; i++)
        cov->weight[i] = 1;
    pencil->has_c = role != GRAM_IN_A;
    pencil->rows = pc_covariance_rows;
    pencil->multiply = pc_covariance_multiply;

    double pass_cost =
        pc_design_cost(&cov->designs[0]) + (Y ? pc_design_cost(&cov->designs[1]) : 0);
    pencil->row_cost = 50 + 0.3 * (double)(n * (1 + pencil->has_c));
    if (n <= SMALL_GRAM ||
        (n <= LARGEST_GRAM && pass_cost > ROW_BATCH * COSTLY_ENTRY * (double)n)) {
        pencil->term_cost = pencil->row_cost / 2;
        return store_gram(cov);
    }
    pencil->block = pc_covariance_block;
    pencil->samples = X->rows;
    pencil->pass_cost = 1000 + 1.5 * pass_cost;
    pencil->row_cost += 0.3 * pass_cost + 2 * (double)X->rows;
    pencil->term_cost = 3 * pass_cost / (double)n;
    return true;
}

void pc_covariance_close(pc_covariance *cov)
{
    pc_pencil_free(&cov->pencil);
    for (int view = 0; view < 2; view++) {
        pc_design_free(&cov->designs[view]);
        pc_source_close(&cov->sources[view]);
    }
    void *arrays[] = {cov->weight,          cov->ridge,           cov->gram,
                      cov->panels,          cov->a_terms.vectors, cov->a_terms.factors,
                      cov->c_terms.vectors, cov->c_terms.factors};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
}

bool pc_add_outer_product(pc_covariance *cov, pc_outer_products *terms, double factor,
                          const double *v)
{
    pc_pencil *pencil = &cov->pencil;
    if (!RESIZE(pencil->ctx, terms->vectors, (terms->count + 1) * pencil->step) ||
        !RESIZE(pencil->ctx, terms->factors, terms->count + 1))
        return false;
    COPY(terms->vectors + terms->count * pencil->step, v, pencil->n);
    terms->factors[terms->count++] = factor;
    for (int64_t i = 0; terms == &cov->a_terms && i < pencil->n; i++)
        pencil->diagonal[i] += factor * v[i] * v[i];
    pencil->row_cost += 0.1 * (double)pencil->n;
    return true;
}
