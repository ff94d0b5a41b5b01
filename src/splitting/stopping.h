/* When an iteration on one signal ends: by its gap, by its limit, or for want of progress. */
#ifndef PAUCA_SPLITTING_STOPPING_H
#define PAUCA_SPLITTING_STOPPING_H

#include "lasso/certificate.h"

typedef struct {
    double tol;
    int64_t max_iter; /* 0, for none but the solvers' own */
} pc_stopping;

/* One signal's progress. Starts as zeros but for `unit`. */
typedef struct {
    double unit; /* squared, it turns an objective into the caller's */
    pc_certificate certificate;
    int64_t iterations;
    int64_t earlier; /* of those, the ones that another solver took */
    bool converged;

    pc_certificate mark; /* at the last real progress */
    int64_t marked_at;
} pc_watch;

static inline int64_t pc_iteration_limit(pc_stopping rule)
{
    return rule.max_iter ? rule.max_iter : 1000000;
}

/* Takes in a check of the gap, and returns whether to stop. */
static inline bool pc_should_stop(pc_watch *watch, pc_stopping rule, int64_t iterations,
                                  pc_certificate c)
{
    if (iterations == 0 || c.gap < 0.9 * watch->mark.gap ||
        c.objective < (1 - 1e-12) * watch->mark.objective) {
        watch->mark.gap = iterations ? min_real(c.gap, watch->mark.gap) : c.gap;
        watch->mark.objective =
            iterations ? min_real(c.objective, watch->mark.objective) : c.objective;
        watch->marked_at = iterations;
    }
    watch->certificate = c;
    watch->iterations = watch->earlier + iterations;
    watch->converged = pc_meets(c, max_real(rule.tol, LEAST_TOL));
    return watch->converged || iterations >= pc_iteration_limit(rule) || !isfinite(c.objective) ||
           iterations > 3 * watch->marked_at + 3000;
}

static inline bool pc_show_progress(pauca_context *ctx, const pc_watch *watch)
{
    double unit = watch->unit;
    return pc_report_gap(ctx, watch->iterations, watch->certificate.objective * unit * unit,
                         watch->certificate.gap * unit * unit);
}

#endif
