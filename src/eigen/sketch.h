/* The sketch. Each variable is rounded to whole numbers, with a norm of at most SKETCH_NORM. By the
 * Cauchy-Schwarz inequality every product then fits in 32 bits, however many rows there are. The
 * products are exact, so the rough pencil is that of slightly different data, and as definite as
 * the true one.
 */
#ifndef PAUCA_EIGEN_SKETCH_H
#define PAUCA_EIGEN_SKETCH_H

#include "eigen/covariance.h"

enum { SKETCH_NORM = 32000 };
enum { SKETCH_STRIP = 8 }; /* panels whose products are held at once */

bool pc_suits_sketch(const pc_covariance *cov);

/* The sketch has the classes' means taken out. It stays empty if rounding leaves it unsound. */
bool pc_build_sketch(pc_covariance *cov);
void pc_sketch_free(pc_sketch *sketch);

/* The most that an entry can be out by, over its two variables' norms. */
double pc_sketch_error(const pc_covariance *cov);

/* sums[t * step + j] = the product of vector t with column j of `count` panels. */
void pc_multiply_panels(const uint32_t *panels, int64_t count, int64_t pairs, pc_word_pairs vectors,
                        int32_t *sums, int64_t step);

static inline int64_t pc_sketch_panels(const pc_covariance *cov, int view)
{
    return divide_up(cov->first[view + 1] - cov->first[view], WORD_PANEL_COLS);
}

/* Of all the panels together. */
static inline int64_t pc_sketch_columns(const pc_covariance *cov)
{
    return (pc_sketch_panels(cov, 0) + pc_sketch_panels(cov, 1)) * WORD_PANEL_COLS;
}

static inline int64_t pc_sketch_place(const pc_covariance *cov, int64_t variable)
{
    int view = pc_view_of(cov, variable);
    return variable - cov->first[view] + view * pc_sketch_panels(cov, 0) * WORD_PANEL_COLS;
}

/* Its words are WORD_PANEL_COLS apart. */
static inline uint32_t *pc_sketch_column(const pc_sketch *sketch, int64_t place)
{
    return sketch->panels + place / WORD_PANEL_COLS * WORD_PANEL_COLS * sketch->pairs +
           place % WORD_PANEL_COLS;
}

static inline int32_t *pc_sketch_row(const pc_covariance *cov, int64_t place)
{
    return cov->sketch.gram + place * (pc_sketch_columns(cov) + WORD_PANEL_COLS / 2);
}

static inline double pc_sketch_entries(const pc_covariance *cov)
{
    return (double)pc_sketch_columns(cov) * (double)cov->designs[0].n;
}

#endif
