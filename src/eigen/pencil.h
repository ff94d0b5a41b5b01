/* The pair (A, C) as the methods see it. They maximise x'Ax / x'Cx.
 *
 * The variables are scaled to give C a unit diagonal, and A is scaled to a size near 1. Neither
 * matrix need exist in memory: a pencil supplies rows and products. Several threads may read one.
 */
#ifndef PAUCA_EIGEN_PENCIL_H
#define PAUCA_EIGEN_PENCIL_H

#include <float.h>
#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "kernel/kernel.h"

enum { ROW_BATCH = 8, WIDEST_BATCH = 32 };

/* Far below any value that matters at A's size, and safe to square. */
#define NEGLIGIBLE 1e-60

/* A sparse vector: x[k] at variable at[k], in any order. It borrows both arrays. */
typedef struct {
    int64_t count;
    int64_t *at;
    double *x;
    double value; /* x'Ax / x'Cx */
} pc_point;

/* How many non-zeros are allowed in all, and in each view. The second view begins at `split`. */
typedef struct {
    int64_t total, split, most[2];
} pc_limits;

typedef struct {
    double pass;          /* any call for rows or a product */
    double row;           /* each row */
    double product, term; /* more for a product, and for each of its non-zeros */
    double member, entry; /* each variable of a block, and each of its entries */
    int64_t batch;        /* 0, or more rows than ROW_BATCH that one pass can give */
} pc_costs;

typedef struct pc_pencil pc_pencil;
struct pc_pencil {
    pauca_context *ctx;
    int64_t n, step;  /* dense vectors have `step` elements, with zeros after the first n */
    bool has_c;       /* if not, C is the identity, and arguments for its results are ignored */
    double *diagonal; /* of A */
    double *unit;     /* the caller's vector has unit[i] x[i] */
    double value_unit;
    double size;       /* roughly, of A's largest rows */
    double noise;      /* how far its rows may be from symmetric, or from exact */
    double ceiling;    /* known to bound every value; it may be infinite */
    bool semidefinite; /* A is known to be */

    /* Writes the first n elements of a batch of rows of each matrix. */
    bool (*rows)(const pc_pencil *pencil, const int64_t *indices, int64_t count, double *const *A,
                 double *const *C);
    bool (*multiply)(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx);
    /* NULL, or a way to the entries among some variables that needs none of their rows. */
    bool (*block)(const pc_pencil *pencil, const int64_t *variables, int64_t count, double *A,
                  double *C, int64_t step);
    pc_costs cost;
    /* NULL, or a cheaper pencil in the same units, which is near enough to guide a search. */
    const pc_pencil *rough;
};

static inline double pc_product_cost(const pc_pencil *pencil, int64_t nonzeros)
{
    pc_costs cost = pencil->cost;
    return cost.pass + cost.row + cost.product + (double)nonzeros * cost.term;
}

static inline int64_t pc_padded_count(int64_t count)
{
    return round_up(count, 8);
}

/* Sets the sizes and allocates the two vectors. */
static inline bool pc_pencil_init(pc_pencil *pencil, pauca_context *ctx, int64_t n)
{
    /* An odd number of cache lines keeps rows out of each other's cache sets. */
    *pencil = (pc_pencil){.ctx = ctx, .n = n, .step = pc_padded_count(n) | 8, .ceiling = INFINITY};
    return NEW_ZEROS(ctx, pencil->diagonal, pencil->step) &&
           NEW_ZEROS(ctx, pencil->unit, pencil->step);
}

static inline void pc_pencil_free(pc_pencil *pencil)
{
    free(pencil->diagonal);
    free(pencil->unit);
}

static inline int pc_view(const pc_limits *limits, int64_t variable)
{
    return variable >= limits->split;
}

static inline void pc_point_copy(pc_point *to, const pc_point *from)
{
    to->count = from->count;
    to->value = from->value;
    COPY(to->at, from->at, from->count);
    COPY(to->x, from->x, from->count);
}

/* Starts empty, and below every value. */
static inline bool pc_point_init(pc_point *point, pauca_context *ctx, int64_t capacity)
{
    *point = (pc_point){.value = -INFINITY};
    return NEW(ctx, point->at, capacity) && NEW(ctx, point->x, capacity);
}

static inline void pc_point_free(pc_point *point)
{
    free(point->at);
    free(point->x);
}

/* Values within this much of the point's are ties: rounding cannot tell them apart. */
static inline double pc_slack(const pc_pencil *pencil, const pc_point *point)
{
    double size = 0;
    for (int64_t k = 0; k < point->count; k++)
        size +=
            point->x[k] * point->x[k] * (fabs(pencil->diagonal[point->at[k]]) + fabs(point->value));
    return 1e-12 * fabs(point->value) + 32 * DBL_EPSILON * size + 16 * NEGLIGIBLE;
}

/* Whether a point beats a rival, which may be empty, by more than rounding. */
static inline bool pc_beats(const pc_pencil *pencil, const pc_point *point, const pc_point *rival)
{
    return rival->count == 0 || point->value > rival->value + pc_slack(pencil, rival);
}

#endif
