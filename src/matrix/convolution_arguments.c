/* Checks the description of a convolution. */
#include <inttypes.h>
#include <math.h>

#include "core/context.h"
#include "matrix/filter_bank.h"

/* Squares of larger values, summed, could overflow. */
static const double LARGEST_TAP = 1e100;

static bool check_axis(pauca_context *ctx, const pauca_convolution *c, int axis)
{
    int64_t points = c->shape[axis];
    int64_t taps = c->filter_shape[axis];
    if (points < 1 || taps < 1)
        return pc_fail(ctx, PAUCA_INVALID_DATA, "the %s no values along axis %d",
                       points < 1 ? "signal has" : "filters have", axis);
    if (taps > points)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "the filters are larger than the signal: along axis %d they have %" PRId64
                       " values, and it has %" PRId64,
                       axis, taps, points);
    if (c->origin[axis] < 0 || c->origin[axis] >= taps)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "origin must lie within the filters, from 0 to %" PRId64
                       " along axis %d, but is %" PRId64,
                       taps - 1, axis, c->origin[axis]);
    return true;
}

static bool check_description(pauca_context *ctx, const pauca_convolution *c)
{
    if (c->dims < 1 || c->dims > PAUCA_MOST_DIMS)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "a convolution has 1, 2 or 3 dimensions, but this one has %d", c->dims);
    if ((unsigned)c->boundary > PAUCA_ZERO)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "boundary has the unknown value %d",
                       (int)c->boundary);
    if (c->filter_count < 1 || !c->filters)
        return pc_fail(ctx, PAUCA_INVALID_DATA, "there are no filters");
    double points = 1;
    for (int axis = 0; axis < c->dims; axis++) {
        if (!check_axis(ctx, c, axis))
            return false;
        points *= (double)c->shape[axis];
    }
    return (points <= INT32_MAX && c->filter_count <= INT32_MAX &&
            points * (double)c->filter_count <= 0x1p48) ||
           pc_fail(ctx, PAUCA_INVALID_DATA,
                   "the convolution has %.0f points and %" PRId64 " filters, but may have at most "
                   "2^31 - 1 of each, and 2^48 columns",
                   points, c->filter_count);
}

bool pc_read_convolution(pauca_context *ctx, const pauca_convolution *given, pc_convolution *A)
{
    pauca_convolution c;
    pauca_convolution_init(&c);
    if (!given)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "the convolution is NULL");
    if (!pc_read_sized(ctx, "the convolution", given, &c, sizeof c) || !check_description(ctx, &c))
        return false;
    pc_stencil s = {{{1, 1, 1}},    {{1, 1, 1}}, {{0}},    c.boundary == PAUCA_CIRCULAR,
                    c.filter_count, 0,           c.filters};
    for (int from = c.dims - 1, to = AXES - 1; from >= 0; from--) {
        s.shape.along[to] = c.shape[from];
        s.taps.along[to] = c.filter_shape[from];
        s.origin.along[to] = c.origin[from];
        to -= c.shape[from] > 1;
    }
    s.width = s.taps.along[AXES - 1];
    *A = (pc_convolution){s, c.mask};
    int64_t taps = pc_volume(s.taps);
    for (int64_t k = 0; k < c.filter_count * taps; k++) {
        double value = c.filters[k];
        if (!(fabs(value) <= LARGEST_TAP))
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "the filters contain %s, in filter %" PRId64 " at index %" PRId64
                           " (counting from 0)",
                           isnan(value)   ? "NaN"
                           : isinf(value) ? "infinity"
                                          : "a value beyond the limit of 1e100",
                           k / taps, k % taps);
    }
    return true;
}
