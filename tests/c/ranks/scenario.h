/* One call of the Lasso, to be made on a whole matrix or on its shards. */
#ifndef PAUCA_TESTS_SCENARIO_H
#define PAUCA_TESTS_SCENARIO_H

#include "support.h"
#include "team.h"

typedef enum { FIT, PATH, CV, CALLS } call_kind;
enum { MOST_SOLUTIONS = 24 };

typedef struct {
    call_kind call;
    pauca_matrix X;
    const double *y;
    int responses; /* of a fit */
    double alpha;
    pauca_grid grid;
    pauca_lasso_options options;
    pauca_cv_options cv;
    int threads;
    long reports_left, allocations_left, exchanges_left; /* before a fault; negative for none */
    double spare_bytes;
} arguments;

typedef struct {
    pauca_status status;
    char error[320];
    bool fault_met;
    int count; /* of solutions: responses, or a path's penalties */
    double *coef;
    double alphas[MOST_SOLUTIONS], intercepts[MOST_SOLUTIONS], objectives[MOST_SOLUTIONS];
    double mean_errors[MOST_SOLUTIONS];
    bool converged;
    double rounds, reads, bytes;
} outcome;

typedef struct {
    dataset data;    /* y holds two responses */
    arguments whole; /* its X is set by solve_whole */
    int count;
    pauca_split split;
    int64_t cuts[MOST_RANKS + 1];
    arguments ranks[MOST_RANKS]; /* set by deal */
    outcome outcomes[MOST_RANKS];
} scenario;

/* With default options, and alpha at `share` of the largest. It takes the dataset over. */
scenario make_scenario(dataset data, call_kind call, double share);
void free_scenario(scenario *s);

/* Cuts X evenly, or at random, and gives each rank a random layout, type and number of threads. */
void deal(scenario *s, int count, pauca_split split, bool sparse, bool even);

void solve_sharded(scenario *s);
/* Release its coef with free. */
outcome solve_whole(const scenario *s, pauca_layout layout);

/* Holds an outcome to the optimality conditions, and to a reference. */
void check_outcome(const scenario *s, const outcome *found, const outcome *reference);

/* The same for every rank's, which must also have the same bits. */
void check_ranks(const scenario *s, const outcome *reference);

/* Every rank must have failed with this status and one message, which holds these words. */
void check_failure(const scenario *s, pauca_status status, const char *words);

#endif
