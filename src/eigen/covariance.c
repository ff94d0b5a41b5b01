#include "eigen/covariance.h"

#include <inttypes.h>

#include "eigen/access.h"
#include "eigen/sketch.h"

/* The Gram matrix is kept if it is this small, or if it fits and a row costs much more than a copy.
 */
enum { SMALL_GRAM = 640, LARGEST_GRAM = 4096 };
static const double COSTLY_ENTRY = 4;

/* Of the largest variance. Below it, what deflation has left is too near the sketch's errors. */
static const double LEAST_SKETCHED_VARIANCE = 0.02;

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
    return true;
}

void pc_covariance_close(pc_covariance *cov)
{
    pc_pencil_free(&cov->pencil);
    for (int view = 0; view < 2; view++) {
        pc_design_free(&cov->designs[view]);
        pc_source_close(&cov->sources[view]);
        pc_compressed_free(&cov->by_rows[view]);
    }
    pc_outer_products_free(&cov->a_terms);
    pc_outer_products_free(&cov->c_terms);
    pc_sketch_free(&cov->sketch);
    free(cov->weight);
    free(cov->ridge);
    free(cov->gram);
}

static bool stands_above_rounding(const pc_covariance *cov)
{
    for (int64_t i = 0; cov->role == GRAM_IN_A && i < cov->pencil.n; i++)
        if (cov->pencil.diagonal[i] >= LEAST_SKETCHED_VARIANCE)
            return true;
    return cov->role != GRAM_IN_A;
}

static bool choose_exact_access(pc_covariance *cov)
{
    int64_t n = cov->pencil.n;
    bool is_sparse = cov->access == &pc_from_sparse || pc_suits_sparse_access(cov);
    double row_cost = is_sparse ? pc_from_sparse.costs(cov).row : pc_pass_cost(cov) / ROW_BATCH;
    if (n <= SMALL_GRAM || (n <= LARGEST_GRAM && row_cost > COSTLY_ENTRY * (double)n)) {
        pc_use_access(cov, &pc_from_gram);
        return cov->gram || pc_store_gram(cov);
    }
    bool is_ready = !is_sparse || cov->access == &pc_from_sparse;
    pc_use_access(cov, is_sparse ? &pc_from_sparse : &pc_from_data);
    return is_ready || pc_transpose_views(cov);
}

bool pc_covariance_ready(pc_covariance *cov, pc_covariance *rough)
{
    bool is_first = !cov->access;
    cov->pencil.rough = NULL;
    if (!rough || !stands_above_rounding(cov))
        pc_sketch_free(&cov->sketch);
    else if (is_first && pc_suits_sketch(cov) && !pc_build_sketch(cov))
        return false;
    if (!rough || !cov->sketch.panels)
        return choose_exact_access(cov);
    pc_use_access(cov, &pc_from_data);
    *rough = *cov;
    rough->c_terms.count = 0;
    rough->pencil.noise += pc_sketch_error(cov);
    pc_use_access(rough, &pc_from_sketch);
    cov->pencil.rough = &rough->pencil;
    return true;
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
    return true;
}

void pc_outer_products_free(pc_outer_products *terms)
{
    free(terms->vectors);
    free(terms->factors);
}
