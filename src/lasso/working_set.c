#include "lasso/working_set.h"

#include <math.h>

#include "lasso/certificate.h"

bool pc_point_reserve(pauca_context *ctx, pc_point *point, int64_t count)
{
    if (point->values && count <= point->capacity)
        return true;
    if (!RESIZE(ctx, point->columns, count) || !RESIZE(ctx, point->values, count))
        return false;
    point->capacity = count;
    return true;
}

bool pc_point_copy(pauca_context *ctx, pc_point *to, const pc_point *from)
{
    if (!pc_point_reserve(ctx, to, from->count))
        return false;
    to->count = from->count;
    if (from->count > 0) {
        COPY(to->columns, from->columns, from->count);
        COPY(to->values, from->values, from->count);
    }
    return true;
}

void pc_point_free(pc_point *point)
{
    free(point->columns);
    free(point->values);
}

static bool grow(pc_working_set *set)
{
    pauca_context *ctx = set->ctx;
    int64_t capacity = min_int(2 * set->capacity + 256, set->problem->design.p);
    if (!RESIZE(ctx, set->columns, capacity) || !RESIZE(ctx, set->b, capacity) ||
        !RESIZE(ctx, set->l1, capacity) || !RESIZE(ctx, set->l2, capacity) ||
        !RESIZE(ctx, set->g, capacity) || !RESIZE(ctx, set->known_b, capacity) ||
        !RESIZE(ctx, set->target, capacity))
        return false;
    set->capacity = capacity;
    return true;
}

bool pc_set_init(pc_working_set *set, const pc_problem *problem, const pc_response *response)
{
    const pc_design *design = &problem->design;
    *set = (pc_working_set){.ctx = design->ctx, .problem = problem, .response = response};
    set->positive = problem->request->options.positive;
    set->subset = (pc_subset){.design = design, .cache = &set->cache};
    if (!grow(set) || !NEW(set->ctx, set->slot_of, design->p))
        return false;
    for (int64_t j = 0; j < design->p; j++)
        set->slot_of[j] = -1;
    set->cache.slot_of = design->part ? NULL : set->slot_of; /* the pool holds those */
    return pc_set_select(set);
}

void pc_set_free(pc_working_set *set)
{
    free(set->slot_of);
    free(set->columns);
    free(set->b);
    free(set->l1);
    free(set->l2);
    free(set->target);
    free(set->g);
    free(set->known_b);
    free(set->gram.values);
    pc_cholesky_free(&set->factor);
    pc_subset_free(&set->subset);
    pc_cache_free(&set->cache);
}

bool pc_set_add(pc_working_set *set, int64_t column)
{
    if (set->count == set->capacity && !grow(set))
        return false;
    set->slot_of[column] = set->count;
    set->columns[set->count] = column;
    set->target[set->count] = set->response->correlations[column];
    set->b[set->count++] = 0;
    set->selected = false;
    return true;
}

void pc_set_retain(pc_working_set *set, pc_positions kept)
{
    int64_t *members = set->factor.members;
    for (int64_t i = 0; i < set->factor.count; i++)
        members[i] = set->columns[members[i]];
    for (int64_t k = 0; k < set->count; k++)
        set->slot_of[set->columns[k]] = -1;
    int64_t known = 0;
    for (int64_t k = 0; k < kept.count; k++) {
        int64_t from = kept.at[k];
        set->columns[k] = set->columns[from];
        set->slot_of[set->columns[k]] = k;
        set->b[k] = set->b[from];
        set->target[k] = set->target[from];
        if (from < set->known) {
            set->g[k] = set->g[from];
            set->known_b[known++] = set->known_b[from];
        }
    }
    for (int64_t i = 0; i < set->factor.count; i++)
        members[i] = set->slot_of[members[i]];
    pc_gram_retain(&set->gram, kept);
    set->known = known;
    set->count = kept.count;
    set->selected = false;
}

bool pc_set_select(pc_working_set *set)
{
    set->cache.generous = set->ridge > 0 && 2 * set->gram.count < set->count;
    if (!set->selected)
        set->selected = pc_subset_select(&set->subset, set->columns, set->count);
    return set->selected;
}

void pc_set_penalty(pc_working_set *set, pc_penalty penalty)
{
    set->ridge = penalty.l2;
    for (int64_t k = 0; k < set->count; k++) {
        pc_penalty own = pc_column_penalty(set->problem, penalty, set->columns[k]);
        set->l1[k] = own.l1;
        set->l2[k] = own.l2;
    }
}

void pc_set_load(pc_working_set *set, const pc_point *point)
{
    CLEAR(set->b, set->count);
    for (int64_t k = 0; k < point->count; k++)
        if (set->slot_of[point->columns[k]] >= 0)
            set->b[set->slot_of[point->columns[k]]] = point->values[k];
}

bool pc_set_save(const pc_working_set *set, pc_point *point)
{
    if (!pc_point_reserve(set->ctx, point, set->capacity))
        return false;
    point->count = 0;
    for (int64_t k = 0; k < set->count; k++) {
        point->columns[point->count] = set->columns[k];
        point->values[point->count] = set->b[k];
        point->count += set->b[k] != 0;
    }
    return true;
}

double pc_set_floor(const pc_working_set *set)
{
    double b_norm = 0;
    for (int64_t k = 0; k < set->count; k++)
        b_norm += fabs(set->b[k]);
    return pc_rounding_floor(pc_all_rows(&set->problem->design), b_norm);
}
