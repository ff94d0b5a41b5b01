/* Chooses the working set's columns by their scores. */
#ifndef PAUCA_LASSO_SELECTION_H
#define PAUCA_LASSO_SELECTION_H

#include "core/ranking.h"
#include "lasso/working_set.h"

/* Columns whose coefficients are zero. Starts as zeros. Split by columns, they are this rank's
 * until pc_keep_best has chosen among those of all. */
typedef struct {
    const pc_design *design;
    int64_t count;
    pc_ranked *ranked;
    pc_buffer memory, kept, high;
} pc_candidates;

/* Scores taken at the penalty l1, carried on by `ahead` times their change since `earlier`. */
typedef struct {
    const double *scores, *earlier;
    double l1, ahead;
} pc_forecast;

/* Lists those whose forecast is above `least`. */
bool pc_list_candidates(pc_candidates *candidates, const pc_working_set *set, pc_forecast forecast,
                        double least);
void pc_candidates_free(pc_candidates *candidates);

int64_t pc_count_above(const pc_candidates *candidates, double score);

/* Keeps the best `count`, and returns the lowest of their scores, or 0 if none had to go. */
double pc_keep_best(pc_candidates *candidates, int64_t count);

/* Adds the candidates that the set lacks, and returns their number in *added. It spends the list.
 */
bool pc_admit(pc_working_set *set, pc_candidates *candidates, int64_t *added);

/* Adds every column that may enter, or only the unpenalised ones. */
bool pc_admit_all(pc_working_set *set, bool unpenalised_only);

/* Removes the idle slots that score below `least`, if there are enough to be worth it. A slot is
 * idle if it is zero in set->b. */
bool pc_evict(pc_candidates *candidates, pc_working_set *set, const double *scores, double least);

#endif
