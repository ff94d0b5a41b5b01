#include "convolution_support.h"

#include <math.h>
#include <stdlib.h>

static int64_t product_of(int dims, const int64_t *shape)
{
    int64_t product = 1;
    for (int axis = 0; axis < dims; axis++)
        product *= shape[axis];
    return product;
}

scene make_scene(int dims, int64_t width)
{
    scene s;
    pauca_convolution *A = &s.A;
    pauca_convolution_init(A);
    A->dims = dims;
    A->filter_count = 1 + random_below(5);
    A->boundary = (pauca_boundary)random_below(2);
    for (int axis = 0; axis < dims; axis++) {
        A->filter_shape[axis] = axis == dims - 1 ? width : 1 + random_below(5 - dims);
        A->shape[axis] = 2 * A->filter_shape[axis] + random_below(dims == 1 ? 200 : 11 - 3 * dims);
        A->origin[axis] = random_below(A->filter_shape[axis]);
    }
    s.points = product_of(dims, A->shape);
    s.cols = s.points * A->filter_count;
    int64_t taps = product_of(dims, A->filter_shape);
    double *filters = zeros(A->filter_count * taps, sizeof *filters);
    for (int64_t k = 0; k < A->filter_count * taps; k++)
        filters[k] = random_normal() / sqrt((double)taps);
    uint8_t *mask = random_below(2) ? zeros(s.points, 1) : NULL;
    s.signal = zeros(s.points, sizeof *s.signal);
    for (int64_t i = 0; i < s.points; i++) {
        if (mask)
            mask[i] = i == 0 || random_below(4) > 0;
        s.signal[i] = !mask || mask[i] ? random_normal() : 0;
    }
    A->filters = filters;
    A->mask = mask;
    return s;
}

void free_scene(scene *s)
{
    free((void *)s->A.filters);
    free((void *)s->A.mask);
    free(s->signal);
}

/* The point of x that a tap brings to a point of the signal, or -1. */
static int64_t source_of(const pauca_convolution *A, int64_t point, int64_t tap)
{
    int64_t source = 0;
    int64_t stride = 1;
    for (int axis = A->dims - 1; axis >= 0; axis--) {
        int64_t size = A->shape[axis];
        int64_t i = point % size - tap % A->filter_shape[axis] + A->origin[axis];
        if (A->boundary == PAUCA_ZERO && (i < 0 || i >= size))
            return -1;
        source += (i + size) % size * stride;
        stride *= size;
        point /= size;
        tap /= A->filter_shape[axis];
    }
    return source;
}

void add_convolution(const scene *s, bool adjoint, const double *in, double *out)
{
    const pauca_convolution *A = &s->A;
    int64_t taps = product_of(A->dims, A->filter_shape);
    for (int64_t i = 0; i < s->points; i++) {
        for (int64_t tap = 0; tap < taps && (!A->mask || A->mask[i]); tap++) {
            int64_t source = source_of(A, i, tap);
            for (int64_t j = 0; source >= 0 && j < A->filter_count; j++) {
                int64_t column = j * s->points + source;
                out[adjoint ? column : i] += A->filters[j * taps + tap] * in[adjoint ? i : column];
            }
        }
    }
}

double relative_gap(const scene *s, double alpha, bool positive, const double *x)
{
    double *r = zeros(s->points + s->cols, sizeof *r);
    double *g = r + s->points;
    add_convolution(s, false, x, r);
    for (int64_t i = 0; i < s->points; i++)
        r[i] = s->signal[i] - r[i];
    add_convolution(s, true, r, g);
    double primal = 0;
    double pull = alpha;
    for (int64_t j = 0; j < s->cols; j++) {
        primal += positive && x[j] < 0 ? INFINITY : alpha * fabs(x[j]);
        pull = fmax(pull, positive ? g[j] : fabs(g[j]));
    }
    double dual = 0;
    for (int64_t i = 0; i < s->points; i++) {
        double y = r[i] * alpha / pull;
        primal += r[i] * r[i] / 2;
        dual += y * (s->signal[i] - y / 2);
    }
    free(r);
    return 1 - dual / primal;
}
