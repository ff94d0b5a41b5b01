#include "lasso/anchors.h"

#include <math.h>

#include "core/numbers.h"

/* Covers the rounding in a remainder. */
static const double SAFETY = 1e-14;

typedef struct {
    const pc_design *design;
    const double *R, *l1;
    double leeway;
    double *remainder;
    pc_blend *blends;
} chooser;

static double largest_of(int64_t n, const double *x)
{
    double largest[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int k = 0; k < 4; k++)
            largest[k] = max_real(largest[k], fabs(x[i + k]));
    for (; i < n; i++)
        largest[0] = max_real(largest[0], fabs(x[i]));
    return max_real(max_real(largest[0], largest[1]), max_real(largest[2], largest[3]));
}

/* Residuals are linear in l1 between knots. Returns whether the blend is close enough. */
static bool blend(const chooser *c, int64_t first, int64_t t, int64_t last)
{
    const pc_design *design = c->design;
    const double *l1 = c->l1;
    if (!(l1[first] >= l1[t] && l1[t] > l1[last] && l1[last] > 0))
        return false;
    double share = (l1[first] - l1[t]) / (l1[first] - l1[last]);
    pc_blend *b = &c->blends[t];
    *b = (pc_blend){.shares = {1 - share, share}};
    const void *ends[] = {c->R + first * design->step, c->R + last * design->step};
    COPY(c->remainder, c->R + t * design->step, design->n);
    pc_kernel()->combine(design->n, &(pc_vectors){PAUCA_FLOAT64, 2, ends, NULL}, NULL,
                         (double[]){share - 1, -share}, 1, c->remainder, 0);
    b->norm = b->largest = sqrt(pc_dot(design->n, c->remainder, c->remainder)) + SAFETY;
    if (design->X->is_sparse)
        b->largest = largest_of(design->n, c->remainder) + SAFETY;
    return pc_remainder_bound(b->norm, b->largest, pc_typical_spread(design)) <= c->leeway * l1[t];
}

/* Whether the residuals between two anchors all blend. The middle one is the likeliest not to. */
static bool blend_between(const chooser *c, int64_t first, int64_t last)
{
    int64_t middle = (first + last) / 2;
    bool close = middle == first || blend(c, first, middle, last);
    for (int64_t t = first + 1; close && t < last; t++)
        close = t == middle || blend(c, first, t, last);
    return close;
}

bool pc_choose_anchors(pc_anchors *anchors, const pc_design *design, const double *R,
                       const double *l1, int64_t count, double leeway)
{
    chooser c = {design, R, l1, leeway, NULL, anchors->blends};
    bool is_anchor[MOST_PROBES];
    bool blends = leeway > 0 && count > 2;
    for (int64_t t = 0; t < count; t++)
        is_anchor[t] = !blends || t == 0 || t == count - 1;
    if (blends && !(c.remainder = pc_reserve(design->ctx, &anchors->memory, count * design->step,
                                             sizeof *c.remainder)))
        return false;
    for (int64_t first = 0; blends && first < count - 1;) {
        int64_t last = first + 1;
        while (!is_anchor[last])
            last++;
        if (blend_between(&c, first, last))
            first = last;
        else
            is_anchor[(first + last) / 2] = true;
    }

    anchors->count = 0;
    anchors->R = blends ? c.remainder : R;
    anchors->norm = anchors->largest = 0;
    for (int64_t t = 0; t < count; t++) {
        pc_blend *b = &anchors->blends[t];
        int64_t k = anchors->count;
        if (is_anchor[t]) {
            *b = (pc_blend){{k, k}, {1, 0}};
            anchors->l1[anchors->count++] = l1[t];
            if (blends)
                COPY(c.remainder + k * design->step, R + t * design->step, design->n + 1);
        } else {
            b->at[0] = k - 1;
            b->at[1] = k;
            anchors->norm = max_real(anchors->norm, b->norm / l1[t]);
            anchors->largest = max_real(anchors->largest, b->largest / l1[t]);
        }
    }
    return true;
}
