/* The columns that the solver works on, each in a slot, and its current point. */
#ifndef PAUCA_LASSO_WORKING_SET_H
#define PAUCA_LASSO_WORKING_SET_H

#include "lasso/problem.h"
#include "matrix/cholesky.h"
#include "matrix/gram.h"

/* The non-zeros of a point, which outlive any arrangement of slots. Starts as zeros. */
typedef struct {
    int64_t count, capacity;
    int64_t *columns;
    double *values;
} pc_point;

bool pc_point_reserve(pauca_context *ctx, pc_point *point, int64_t count);
bool pc_point_copy(pauca_context *ctx, pc_point *to, const pc_point *from);
void pc_point_free(pc_point *point);

typedef struct {
    pauca_context *ctx;
    const pc_problem *problem;
    const pc_response *response;
    bool positive;
    int64_t count, capacity;
    int64_t *slot_of; /* by column, or -1 */
    int64_t *columns;
    double *b, *l1, *l2;
    double *target; /* Z'y, but for the corrections of a rough Gram matrix */
    double ridge;   /* the penalty's l2 */

    /* Brought up to date only when a method needs them. */
    pc_column_cache cache;
    pc_subset subset;
    bool selected;
    pc_gram gram;
    pc_cholesky factor; /* of the Gram matrix plus l2; its members are slots */
    double factor_ridge;
    /* The first `known` slots have the correlations g at the point known_b. */
    double *g, *known_b;
    int64_t known;

    bool may_be_rough;
    double corrections[2]; /* the sizes of the last and of the one before it, or 0 */
} pc_working_set;

/* Free it after a failure too. */
bool pc_set_init(pc_working_set *set, const pc_problem *problem, const pc_response *response);
void pc_set_free(pc_working_set *set);

/* Gives a slot, with b = 0, to a column that has none. */
bool pc_set_add(pc_working_set *set, int64_t column);

/* Keeps the given slots, which rise and include the factor's members. */
void pc_set_retain(pc_working_set *set, pc_positions kept);

/* Makes the subset ready. */
bool pc_set_select(pc_working_set *set);

void pc_set_penalty(pc_working_set *set, pc_penalty penalty);

/* Entries whose columns have no slot are dropped. */
void pc_set_load(pc_working_set *set, const pc_point *point);
bool pc_set_save(const pc_working_set *set, pc_point *point);

double pc_set_floor(const pc_working_set *set);

static inline bool pc_set_is_unpenalised(const pc_working_set *set, int64_t k)
{
    return set->l1[k] == 0 && set->l2[k] == 0;
}

static inline bool pc_set_is_complete(const pc_working_set *set)
{
    return set->count == set->problem->eligible;
}

#endif
