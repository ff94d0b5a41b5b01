/* Davidson's method: the best vector in a basis that grows by the residual. Without a penalty, and
 * with C = I, that is Lanczos's method with full orthogonalisation. */
#include "eigen/krylov.h"

#include "eigen/small.h"

enum { BASIS = 32 };

typedef struct {
    pc_krylov *problem;
    int64_t count, step;
    double *V, *AV, *CV; /* V is C-orthonormal. Each has a spare row, for the best vector */
    double projected[BASIS][BASIS];
    double coef[BASIS];
    pc_small small;
} basis;

/* out += sum of coef[k] rows[k] */
static void add_rows(const basis *b, const double *rows, const double *coef, double *out)
{
    const void *values[BASIS];
    for (int64_t k = 0; k < b->count; k++)
        values[k] = rows + k * b->step;
    pc_kernel()->combine(b->problem->size, &(pc_vectors){PAUCA_FLOAT64, b->count, values, NULL},
                         NULL, coef, 1, out, 0);
}

static void rescale(const basis *b, double factor, double *v)
{
    for (int64_t i = 0; i < b->problem->size; i++)
        v[i] *= factor;
}

/* Adds the direction in the row after the basis, unless the basis already holds it. */
static bool extend(basis *b, bool *extended)
{
    const pc_krylov *problem = b->problem;
    int64_t size = problem->size;
    int64_t last = b->count;
    double *v = b->V + last * b->step;
    double *Av = b->AV + last * b->step;
    double *Cv = b->CV + last * b->step;
    double before = pc_dot(size, v, v);
    for (int pass = 0; pass < 2; pass++) {
        double overlaps[BASIS];
        for (int64_t k = 0; k < last; k++)
            overlaps[k] = -pc_dot(size, b->CV + k * b->step, v);
        add_rows(b, b->V, overlaps, v);
    }
    *extended = false;
    if (!(pc_dot(size, v, v) > 1e-20 * before))
        return true;
    if (!problem->multiply(problem->arg, v, Av, Cv))
        return false;
    for (int64_t i = 0; problem->penalty && i < size; i++)
        Av[i] -= problem->penalty[i] * v[i];
    double norm = pc_dot(size, v, Cv);
    if (!(norm > 0))
        return last > 0 || pc_fail(problem->ctx, PAUCA_INVALID_DATA, "C is not positive definite");
    rescale(b, 1 / sqrt(norm), v);
    rescale(b, 1 / sqrt(norm), Av);
    if (problem->has_c)
        rescale(b, 1 / sqrt(norm), Cv);
    for (int64_t k = 0; k <= last; k++)
        b->projected[k][last] = b->projected[last][k] = pc_dot(size, b->V + k * b->step, Av);
    b->coef[b->count++] = last == 0;
    *problem->work += (double)size * (2 + 0.8 * (double)last);
    return *extended = true;
}

/* Leaves the best vector and its products in the spare rows. */
static bool find_best(basis *b)
{
    pc_small *small = &b->small;
    if (!pc_small_resize(small, b->count, false))
        return false;
    for (int64_t k = 0; k < b->count; k++)
        COPY(small->H + k * small->step, b->projected[k], b->count);
    COPY(small->x, b->coef, b->count);
    if (!pc_small_bisect(small, true))
        return false;
    COPY(b->coef, small->x, b->count);
    b->problem->value = small->value;
    double *parts[] = {b->V, b->AV, b->CV};
    for (int k = 0; k < 2 + b->problem->has_c; k++) {
        CLEAR(parts[k] + BASIS * b->step, b->step);
        add_rows(b, parts[k], b->coef, parts[k] + BASIS * b->step);
    }
    return true;
}

static void restart(basis *b)
{
    double *parts[] = {b->V, b->AV, b->CV};
    for (int k = 0; k < 2 + b->problem->has_c; k++)
        COPY(parts[k], parts[k] + BASIS * b->step, b->step);
    b->projected[0][0] = b->problem->value;
    b->coef[0] = 1;
    b->count = 1;
}

/* Writes the next direction after the basis, and returns its relative size. */
static double take_residual(basis *b)
{
    pc_krylov *problem = b->problem;
    double *r = b->V + b->count * b->step;
    const double *Ax = b->AV + BASIS * b->step;
    const double *Cx = b->CV + BASIS * b->step;
    for (int64_t i = 0; i < problem->size; i++)
        r[i] = Ax[i] - problem->value * Cx[i];
    double size = sqrt(pc_dot(problem->size, r, r) / pc_dot(problem->size, Cx, Cx));
    for (int64_t i = 0; problem->penalty && i < problem->size; i++)
        r[i] /= problem->penalty[i] + fabs(problem->value) + NEGLIGIBLE;
    return size;
}

static bool iterate(basis *b)
{
    pc_krylov *problem = b->problem;
    double at_restart = -INFINITY;
    for (int64_t products = 0; products < problem->most_products; products++) {
        bool extended = false;
        if (!extend(b, &extended) || !pc_alive(problem->ctx) || !find_best(b))
            return false;
        if (b->count == BASIS) {
            extended &= problem->value > at_restart + 4 * DBL_EPSILON * fabs(problem->value);
            at_restart = problem->value;
            restart(b);
        }
        if (!extended || take_residual(b) <= problem->tolerance * fabs(problem->value))
            break;
    }
    return true;
}

bool pc_krylov_top(pc_krylov *krylov, double *x)
{
    basis b = {.problem = krylov,
               .step = pc_padded_count(krylov->size) | 8,
               .small = {.ctx = krylov->ctx, .work = krylov->work}};
    int64_t part = (BASIS + 1) * b.step;
    if (!NEW(krylov->ctx, b.V, (2 + krylov->has_c) * part))
        return false;
    b.AV = b.V + part;
    b.CV = krylov->has_c ? b.AV + part : b.V;
    COPY(b.V, x, krylov->size);
    bool ok = iterate(&b);
    if (ok)
        COPY(x, b.V + BASIS * b.step, krylov->size);
    free(b.V);
    pc_small_free(&b.small);
    return ok;
}
