#include "matrix/cholesky.h"

#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "kernel/kernel.h"

/* A squared distance from the span below this is dependence. */
static const double DEPENDENT = 1e-10;

enum { APPENDED = 48, TASK_ROWS = 12, FORWARD_ROWS = 12, BACKWARD_ROWS = 8, ROTATED_ROWS = 4 };

/* Row i is padded to a multiple of eight elements. */
static int64_t row_offset(int64_t i)
{
    int64_t eights = i / 8;
    return 8 * (eights + 1) * (4 * eights + i % 8);
}

static double *row_of(const pc_cholesky *factor, int64_t i)
{
    return factor->values + row_offset(i);
}

void pc_cholesky_free(pc_cholesky *factor)
{
    free(factor->members);
    free(factor->values);
    free(factor->inverse_diagonal);
    free(factor->rotations);
}

static bool make_room(pauca_context *ctx, pc_cholesky *factor, int64_t count)
{
    if (count <= factor->capacity)
        return true;
    int64_t capacity = count + count / 2 + 16;
    double *values = NULL;
    if (!RESIZE(ctx, factor->members, capacity) || !RESIZE(ctx, factor->inverse_diagonal, capacity) ||
        !RESIZE(ctx, factor->rotations, 2 * capacity) || !NEW(ctx, values, row_offset(capacity)))
        return false;
    if (factor->count > 0)
        COPY(values, factor->values, row_offset(factor->count));
    free(factor->values);
    factor->values = values;
    factor->capacity = capacity;
    return true;
}

/* x_t = L^-1 x_t, for vectors that lie `step` apart and are zero before element `from`. */
static void forward(const pc_cholesky *factor, int64_t from, double *x, int64_t count, int64_t step)
{
    const double *solved[TASK_ROWS];
    for (int64_t t = 0; t < count; t++)
        solved[t] = x + t * step + from;
    for (int64_t first = from; first < factor->count; first += FORWARD_ROWS) {
        int64_t height = min_int(FORWARD_ROWS, factor->count - first);
        const void *rows[FORWARD_ROWS];
        for (int64_t i = 0; i < height; i++)
            rows[i] = row_of(factor, first + i) + from;
        pc_kernel()->cross(first - from, &(pc_vectors){PAUCA_FLOAT64, height, rows, NULL}, solved,
                           count, -1, x + first, 1, step);
        for (int64_t i = 0; i < height; i++) {
            const double *row = (const double *)rows[i] + first - from;
            for (int64_t t = 0; t < count; t++) {
                double *part = x + t * step + first;
                double sum = part[i];
                for (int64_t c = 0; c < i; c++)
                    sum -= row[c] * part[c];
                part[i] = sum * factor->inverse_diagonal[first + i];
            }
        }
    }
}

static void backward(const pc_cholesky *factor, double *x)
{
    for (int64_t end = factor->count; end > 0;) {
        int64_t first = (end - 1) / BACKWARD_ROWS * BACKWARD_ROWS;
        const void *rows[BACKWARD_ROWS];
        double coef[BACKWARD_ROWS];
        for (int64_t i = end - 1; i >= first; i--) {
            const double *row = rows[i - first] = row_of(factor, i);
            double solved = x[i] *= factor->inverse_diagonal[i];
            coef[i - first] = -solved;
            for (int64_t c = first; c < i; c++)
                x[c] -= solved * row[c];
        }
        if (first > 0)
            pc_kernel()->combine(first, &(pc_vectors){PAUCA_FLOAT64, end - first, rows, NULL}, NULL,
                                 coef, 1, x, 0);
        end = first;
    }
}

void pc_cholesky_solve(const pc_cholesky *factor, double *x)
{
    int64_t zeros = 0;
    while (zeros < factor->count && x[zeros] == 0)
        zeros++;
    forward(factor, zeros / 8 * 8, x, 1, 0);
    backward(factor, x);
}

/* A block of candidates, whose names follow the members'. Row t of `rows` belongs to candidate t. */
typedef struct {
    pc_cholesky *factor;
    int64_t count, share;
    pc_entries_fn entries;
    const void *arg;
    double *rows;
    int64_t step;
} block;

static void solve_rows(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const block *b = arg;
    const pc_cholesky *factor = b->factor;
    int64_t first = task * b->share;
    int64_t end = min_int(first + b->share, b->count);
    for (int64_t t = first; t < end; t++)
        b->entries(b->arg, factor->members[factor->count + t], factor->members,
                   factor->count + t + 1, b->rows + t * b->step);
    forward(factor, 0, b->rows + first * b->step, end - first, b->step);
}

/* Leaves the Schur complement in the rows' tails. */
static void subtract_products(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const block *b = arg;
    const void *rows[TASK_ROWS];
    const double *others[APPENDED];
    int64_t first = task * b->share;
    int64_t end = min_int(first + b->share, b->count);
    for (int64_t t = 0; t < end; t++)
        others[t] = b->rows + t * b->step;
    for (int64_t t = first; t < end; t++) {
        rows[t - first] = others[t];
        CLEAR(b->rows + t * b->step + b->factor->count + t + 1, end - t - 1);
    }
    pc_kernel()->cross(b->factor->count, &(pc_vectors){PAUCA_FLOAT64, end - first, rows, NULL},
                       others, end, -1, b->rows + first * b->step + b->factor->count, b->step, 1);
}

/* Eliminates within the block, a column at a time, and moves the accepted rows into the factor. */
static void accept_rows(const block *b, int64_t required)
{
    pc_cholesky *factor = b->factor;
    int64_t old = factor->count;
    double *tails = b->rows + old;
    int64_t accepted[APPENDED];
    for (int64_t t = 0; t < b->count; t++) {
        double *tail = tails + t * b->step;
        if (t >= required && tail[t] < DEPENDENT)
            continue;
        tail[t] = sqrt(max_real(tail[t] + CHOLESKY_SHIFT, CHOLESKY_SHIFT / 4));
        double inverse = 1 / tail[t];
        double column[APPENDED];
        for (int64_t u = t + 1; u < b->count; u++) {
            double *later = tails + u * b->step;
            double entry = column[u] = later[t] *= inverse;
            for (int64_t c = t + 1; c <= u; c++)
                later[c] -= entry * column[c];
        }
        int64_t i = factor->count++;
        accepted[i - old] = t;
        factor->members[i] = factor->members[old + t];
        factor->inverse_diagonal[i] = inverse;
        double *row = row_of(factor, i);
        COPY(row, b->rows + t * b->step, old);
        for (int64_t c = old; c <= i; c++)
            row[c] = tail[accepted[c - old]];
    }
}

bool pc_cholesky_append(pauca_context *ctx, pc_cholesky *factor, const int64_t *candidates,
                        int64_t count, int64_t required, pc_entries_fn entries, const void *arg)
{
    if (count == 0)
        return true;
    block b = {.factor = factor, .entries = entries, .arg = arg};
    b.step = round_up(factor->count + count, 16) + 8;
    bool ok = make_room(ctx, factor, factor->count + count) &&
              NEW(ctx, b.rows, min_int(count, APPENDED) * b.step);
    for (int64_t first = 0; ok && first < count; first += APPENDED) {
        b.count = min_int(APPENDED, count - first);
        b.share = min_int(TASK_ROWS, round_up(divide_up(b.count, 2), 4));
        memmove(factor->members + factor->count, candidates + first,
                (size_t)b.count * sizeof *candidates);
        int64_t tasks = divide_up(b.count, b.share);
        double cost = 0.02 * (double)factor->count * (double)b.count;
        ok = pc_parallel_for(ctx, tasks, cost * (double)factor->count, 0, solve_rows, &b) &&
             pc_parallel_for(ctx, tasks, cost * (double)b.count, 0, subtract_products, &b);
        if (ok)
            accept_rows(&b, required - first);
    }
    free(b.rows);
    return ok;
}

/* Applies rotations from to end - 1 to `height` rows, each of which moves up by one. Several rows
 * go together because a row's rotations depend on each other. */
static inline void rotate_rows(const pc_cholesky *factor, int64_t first, int64_t height,
                               int64_t from, int64_t end, double *carried)
{
    double *rows[ROTATED_ROWS + 1];
    double carry[ROTATED_ROWS];
    for (int64_t k = 0; k <= height; k++)
        rows[k] = row_of(factor, first - 1 + k);
    for (int64_t k = 0; k < height; k++)
        carry[k] = carried[k];
    for (int64_t c = from; c < end; c++) {
        double cosine = factor->rotations[2 * c];
        double sine = factor->rotations[2 * c + 1];
        for (int64_t k = 0; k < height; k++) {
            double next = rows[k + 1][c + 1];
            rows[k][c] = cosine * carry[k] + sine * next;
            carry[k] = cosine * next - sine * carry[k];
        }
    }
    for (int64_t k = 0; k < height; k++)
        carried[k] = carry[k];
}

/* Each later row is left with one element past the diagonal, which Givens rotations remove. */
static void remove_row(pc_cholesky *factor, int64_t removed)
{
    for (int64_t first = removed + 1; first < factor->count; first += ROTATED_ROWS) {
        int64_t height = min_int(ROTATED_ROWS, factor->count - first);
        double carried[ROTATED_ROWS];
        for (int64_t k = 0; k < height; k++) {
            COPY(row_of(factor, first + k - 1), row_of(factor, first + k), removed);
            carried[k] = row_of(factor, first + k)[removed];
        }
        int64_t shared = height == ROTATED_ROWS ? first - 1 : removed;
        if (height == ROTATED_ROWS)
            rotate_rows(factor, first, ROTATED_ROWS, removed, shared, carried);
        for (int64_t i = first; i < first + height; i++) {
            double *carry = &carried[i - first];
            rotate_rows(factor, i, 1, shared, i - 1, carry);
            double diagonal = row_of(factor, i)[i];
            double length = sqrt(*carry * *carry + diagonal * diagonal);
            double inverse = factor->inverse_diagonal[i - 1] = 1 / length;
            row_of(factor, i - 1)[i - 1] = length;
            factor->rotations[2 * (i - 1)] = *carry * inverse;
            factor->rotations[2 * (i - 1) + 1] = diagonal * inverse;
            factor->members[i - 1] = factor->members[i];
        }
    }
    factor->count--;
}

static double append_cost(double from, double to)
{
    return (to * to * to - from * from * from) / 150 + 3 * (to * to - from * from);
}

bool pc_cholesky_remove(pauca_context *ctx, pc_cholesky *factor, const int64_t *positions,
                        int64_t count, pc_entries_fn entries, const void *arg)
{
    /* Where removals crowd, it is cheaper to cut the factor there and append the survivors again. */
    int64_t rotated = count;
    double saving = 0;
    double rotation_cost = 0;
    for (int64_t k = count - 1; k >= 0; k--) {
        double at = (double)positions[k];
        double later = (double)(factor->count - positions[k] - (count - k));
        rotation_cost += later * (0.25 * later + 0.1 * at + 15);
        double gain = rotation_cost - append_cost(at, at + later);
        if (gain > saving) {
            saving = gain;
            rotated = k;
        }
    }
    int64_t cut = rotated < count ? positions[rotated] : factor->count;
    int64_t survivors = 0;
    for (int64_t i = cut, k = rotated; i < factor->count; i++) {
        if (k < count && positions[k] == i)
            k++;
        else
            factor->members[cut + survivors++] = factor->members[i];
    }
    factor->count = cut;
    for (int64_t k = rotated - 1; k >= 0; k--) {
        if (!pc_alive(ctx))
            return false;
        remove_row(factor, positions[k]);
    }
    return pc_cholesky_append(ctx, factor, factor->members + cut, survivors, survivors, entries, arg);
}
