#include "eigen/result.h"

bool pc_result_create(const pc_pencil *pencil, int64_t count, bool from_data,
                      pauca_eigenvectors **vectors)
{
    pauca_context *ctx = pencil->ctx;
    if (!NEW_ZEROS(ctx, *vectors, 1))
        return false;
    pauca_eigenvectors *v = *vectors;
    v->variables = pencil->n;
    return NEW_ZEROS(ctx, v->starts, count + 1) && NEW(ctx, v->objectives, count) &&
           NEW(ctx, v->bounds, count) && NEW(ctx, v->optimal, count) &&
           (!from_data || (NEW(ctx, v->explained, count) && NEW(ctx, v->means, pencil->n) &&
                           NEW(ctx, v->scales, pencil->n)));
}

/* Entries that are equal but for rounding count as equal, and the first of them decides. */
static void choose_sign(const pc_pencil *pencil, pc_point *point)
{
    double largest = 0;
    for (int64_t k = 0; k < point->count; k++) {
        double entry = point->x[k] * pencil->unit[point->at[k]];
        if (fabs(entry) > (1 + 1e-9) * fabs(largest))
            largest = entry;
    }
    for (int64_t k = 0; largest < 0 && k < point->count; k++)
        point->x[k] = -point->x[k];
}

bool pc_result_append(pauca_eigenvectors *vectors, const pc_pencil *pencil, pc_answer *answer)
{
    pauca_context *ctx = pencil->ctx;
    pc_point *point = &answer->point;
    int64_t t = vectors->count;
    int64_t stored = vectors->starts[t];
    pc_ranked *order = NULL;
    if (!RESIZE(ctx, vectors->indices, stored + point->count) ||
        !RESIZE(ctx, vectors->values, stored + point->count) || !NEW(ctx, order, point->count))
        return false;
    pc_sort_point(point, order);
    choose_sign(pencil, point);
    for (int64_t k = 0; k < point->count; k++) {
        vectors->indices[stored] = point->at[k];
        vectors->values[stored] = point->x[k] * pencil->unit[point->at[k]];
        stored += vectors->values[stored] != 0;
    }
    free(order);
    vectors->starts[++vectors->count] = stored;
    vectors->objectives[t] = point->value * pencil->value_unit + 0.0; /* the sum turns -0 into 0 */
    vectors->bounds[t] = answer->bound < INFINITY ? answer->bound * pencil->value_unit + 0.0
                                                  : copysign(INFINITY, pencil->value_unit);
    vectors->optimal[t] = answer->optimal;
    return isfinite(vectors->objectives[t]) ||
           pc_fail(ctx, PAUCA_INVALID_DATA,
                   "the value is beyond the range of a double: use smaller units");
}

pauca_status pc_result_return(pauca_context *ctx, pauca_eigenvectors *result,
                              pauca_eigenvectors **vectors)
{
    bool ok = ctx->status == PAUCA_OK;
    if (!ok)
        pauca_eigenvectors_destroy(result);
    if (vectors)
        *vectors = ok ? result : NULL;
    return ctx->status;
}

void pauca_eigenvectors_destroy(pauca_eigenvectors *vectors)
{
    if (!vectors)
        return;
    void *arrays[] = {
        vectors->starts, vectors->indices,       vectors->values,           vectors->objectives,
        vectors->bounds, vectors->optimal,       vectors->explained,        vectors->means,
        vectors->scales, vectors->class_weights, vectors->class_intercepts, vectors};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
}
