/* Seeded problems in every storage, and a certificate that shares no code with the library. */
#ifndef PAUCA_TESTS_SUPPORT_H
#define PAUCA_TESTS_SUPPORT_H

#include "pauca.h"

void seed_random(uint64_t seed);
double random_uniform(void); /* in [0, 1) */
double random_normal(void);
int64_t random_below(int64_t bound);

/* Zeroed. Aborts if there is no memory. */
void *zeros(int64_t count, size_t size);
void put_element(pauca_type type, void *array, int64_t index, double value);

/* X is column-major, and holds whole numbers from 0 to 127, which every type stores exactly. */
typedef struct {
    int64_t n, p;
    double *X, *y;
} dataset;

/* Neighbouring columns have correlation rho, and a share `density` of the entries is kept. */
dataset make_dataset(int64_t n, int64_t p, double rho, double density);
void free_dataset(dataset *data);

/* Dense forms get a padded stride. With `messy`, sparse entries are reversed and some are split. */
pauca_matrix store_matrix(const dataset *data, pauca_layout layout, pauca_type type,
                          pauca_index_type index_type, bool messy);
void free_matrix(pauca_matrix *X);
pauca_operator operator_of(dataset *data);

typedef struct {
    double objective;
    double violation; /* the worst breach of the optimality conditions, over |x_j| |y| */
    double largest_alpha;
} verdict;

verdict judge(const dataset *data, const pauca_lasso_options *options, double alpha,
              const double *coef, double intercept);

#endif
