#include "matrix/cholesky.h"

#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "kernel/kernel.h"

/* A kernel's call costs more than it saves on a factor this small. */
enum { SMALL = 20 };
enum { APPENDED = 48, TASK_ROWS = 12, FORWARD_ROWS = 12, BACKWARD_ROWS = 8 };
enum { STRIP_ROWS = 96, STRIP_TASK_ROWS = 24 };

void pc_cholesky_free(pc_cholesky *factor)
{
    free(factor->members);
    free(factor->values);
    free(factor->inverse_diagonal);
    free(factor->reflections);
    free(factor->block.data);
}

/* Unlike realloc, it keeps them aligned and on huge pages. */
static bool move_values(pauca_context *ctx, pc_cholesky *factor, int64_t capacity)
{
    double *values = NULL;
    if (!NEW(ctx, values, pc_cholesky_offset(capacity)))
        return false;
    if (factor->count > 0)
        COPY(values, factor->values, pc_cholesky_offset(factor->count));
    free(factor->values);
    factor->values = values;
    return true;
}

bool pc_cholesky_reserve(pauca_context *ctx, pc_cholesky *factor, int64_t count)
{
    if (count <= factor->capacity)
        return true;
    int64_t spare = ctx->frugal ? count / 16 : min_int(3 * count, 1024 + count / 4);
    int64_t capacity = count + (factor->capacity ? spare : 0) + 16;
    if (!RESIZE(ctx, factor->members, capacity) ||
        !RESIZE(ctx, factor->inverse_diagonal, capacity) ||
        !RESIZE(ctx, factor->reflections, (CHOLESKY_REMOVED + 2) * capacity) ||
        !(ctx->frugal ? RESIZE(ctx, factor->values, pc_cholesky_offset(capacity))
                      : move_values(ctx, factor, capacity)))
        return false;
    factor->capacity = capacity;
    return true;
}

/* x_t = L^-1 x_t, for vectors that lie `step` apart, within the block `from` to end - 1. */
static void forward(const pc_cholesky *factor, int64_t from, int64_t end, double *x, int64_t count,
                    int64_t step)
{
    const double *solved[TASK_ROWS];
    for (int64_t t = 0; t < count; t++)
        solved[t] = x + t * step + from;
    for (int64_t first = from; first < end; first += FORWARD_ROWS) {
        int64_t height = min_int(FORWARD_ROWS, end - first);
        const void *rows[FORWARD_ROWS];
        for (int64_t i = 0; i < height; i++)
            rows[i] = pc_cholesky_row(factor, first + i) + from;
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

/* x = L'^-1 x, within the block `from` to end - 1. */
static void backward(const pc_cholesky *factor, int64_t from, int64_t end, double *x)
{
    if (factor->count <= SMALL) {
        for (int64_t i = factor->count - 1; i >= 0; i--) {
            double sum = x[i];
            for (int64_t r = factor->count - 1; r > i; r--)
                sum -= pc_cholesky_row(factor, r)[i] * x[r];
            x[i] = sum * factor->inverse_diagonal[i];
        }
        return;
    }
    while (end > from) {
        int64_t first = (end - 1) / BACKWARD_ROWS * BACKWARD_ROWS;
        const void *rows[BACKWARD_ROWS];
        double coef[BACKWARD_ROWS];
        for (int64_t i = end - 1; i >= first; i--) {
            const double *row = pc_cholesky_row(factor, i);
            rows[i - first] = row + from;
            double solved = x[i] *= factor->inverse_diagonal[i];
            coef[i - first] = -solved;
            for (int64_t c = first; c < i; c++)
                x[c] -= solved * row[c];
        }
        if (first > from)
            pc_kernel()->combine(first - from,
                                 &(pc_vectors){PAUCA_FLOAT64, end - first, rows, NULL}, NULL, coef,
                                 1, x + from, 0);
        end = first;
    }
}

static void forward_one(const pc_cholesky *factor, int64_t from, double *x)
{
    if (factor->count - from > SMALL) {
        forward(factor, from / 8 * 8, factor->count, x, 1, 0);
        return;
    }
    for (int64_t i = from; i < factor->count; i++) {
        const double *row = pc_cholesky_row(factor, i);
        double sum = x[i];
        for (int64_t c = from; c < i; c++)
            sum -= row[c] * x[c];
        x[i] = sum * factor->inverse_diagonal[i];
    }
}

/* A pivot below the shift shows rounding of that size, which a smaller one would magnify. */
static double diagonal_for(double pivot)
{
    return sqrt(CHOLESKY_SHIFT + max_real(pivot, -16 * pivot));
}

bool pc_cholesky_push(pc_cholesky *factor, int64_t member, const double *H_row, double least_pivot)
{
    int64_t k = factor->count;
    double *row = pc_cholesky_row(factor, k);
    for (int64_t c = 0; c < k; c++)
        row[c] = H_row[factor->members[c]];
    forward_one(factor, 0, row);
    double pivot = H_row[member];
    for (int64_t c = 0; c < k; c++)
        pivot -= row[c] * row[c];
    if (pivot < least_pivot)
        return false;
    row[k] = pivot > 16 * CHOLESKY_SHIFT ? sqrt(pivot) : diagonal_for(pivot);
    factor->inverse_diagonal[k] = 1 / row[k];
    factor->members[factor->count++] = member;
    return true;
}

static int64_t leading_zeros(const pc_cholesky *factor, const double *x)
{
    int64_t zeros = 0;
    while (zeros < factor->count && x[zeros] == 0)
        zeros++;
    return zeros;
}

void pc_cholesky_solve(const pc_cholesky *factor, double *x)
{
    forward_one(factor, leading_zeros(factor, x), x);
    backward(factor, 0, factor->count, x);
}

/* Rows first to end - 1, from column `from` up to their diagonal block. */
typedef struct {
    const pc_cholesky *factor;
    int64_t from, first, end, share;
    double *x;
} strip;

static pc_vectors strip_rows(const strip *s, int64_t first, int64_t count, int64_t column,
                             const void **rows)
{
    pc_vectors A = {PAUCA_FLOAT64, min_int(count, s->end - first), rows, NULL};
    for (int64_t i = 0; i < A.count; i++)
        rows[i] = pc_cholesky_row(s->factor, first + i) + column;
    return A;
}

static void forward_strip(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const strip *s = arg;
    const void *rows[STRIP_TASK_ROWS];
    const double *solved = s->x + s->from;
    int64_t first = s->first + task * STRIP_TASK_ROWS;
    pc_vectors A = strip_rows(s, first, STRIP_TASK_ROWS, s->from, rows);
    pc_kernel()->cross(s->first - s->from, &A, &solved, 1, -1, s->x + first, 1, 0);
}

static void backward_strip(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const strip *s = arg;
    int64_t column = task * s->share;
    for (int64_t first = s->first; first < s->end; first += BACKWARD_ROWS) {
        const void *rows[BACKWARD_ROWS];
        double coef[BACKWARD_ROWS];
        pc_vectors A = strip_rows(s, first, BACKWARD_ROWS, column, rows);
        for (int64_t i = 0; i < A.count; i++)
            coef[i] = -s->x[first + i];
        pc_kernel()->combine(min_int(s->share, s->first - column), &A, NULL, coef, 1, s->x + column,
                             0);
    }
}

static double strip_cost(const strip *s)
{
    return 0.25 * (double)((s->first - s->from) * (s->end - s->first));
}

bool pc_cholesky_solve_shared(pauca_context *ctx, const pc_cholesky *factor, double *x)
{
    if (factor->count < 4 * STRIP_ROWS) {
        pc_cholesky_solve(factor, x);
        return true;
    }
    strip s = {.factor = factor, .from = leading_zeros(factor, x) / 8 * 8, .x = x};
    for (s.first = s.from; s.first < factor->count; s.first = s.end) {
        s.end = min_int(s.first + STRIP_ROWS, factor->count);
        if (!pc_parallel_for(ctx, divide_up(s.end - s.first, STRIP_TASK_ROWS), strip_cost(&s), 0,
                             forward_strip, &s))
            return false;
        forward(factor, s.first, s.end, x, 1, 0);
    }
    s.from = 0;
    for (s.end = factor->count; s.end > 0; s.end = s.first) {
        s.first = (s.end - 1) / STRIP_ROWS * STRIP_ROWS;
        s.share = round_up(s.first / (2 + s.first / 2048 * 2) + 1, 32);
        backward(factor, s.first, s.end, x);
        if (!pc_parallel_for(ctx, divide_up(s.first, s.share), strip_cost(&s), 0, backward_strip,
                             &s))
            return false;
    }
    return true;
}

/* A block of candidates, whose names follow the members'. Row t of `rows` belongs to candidate t.
 */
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
    forward(factor, 0, factor->count, b->rows + first * b->step, end - first, b->step);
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
static void accept_rows(const block *b, int64_t required, double least_pivot)
{
    pc_cholesky *factor = b->factor;
    int64_t old = factor->count;
    double *tails = b->rows + old;
    int64_t accepted[APPENDED];
    for (int64_t t = 0; t < b->count; t++) {
        double *tail = tails + t * b->step;
        if (t >= required && tail[t] < least_pivot)
            continue;
        tail[t] = diagonal_for(tail[t]);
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
        double *row = pc_cholesky_row(factor, i);
        COPY(row, b->rows + t * b->step, old);
        for (int64_t c = old; c <= i; c++)
            row[c] = tail[accepted[c - old]];
    }
}

bool pc_cholesky_append(pauca_context *ctx, pc_cholesky *factor, const int64_t *candidates,
                        int64_t count, pc_admission admission, pc_entries_fn entries,
                        const void *arg)
{
    if (count == 0)
        return true;
    block b = {.factor = factor, .entries = entries, .arg = arg};
    b.step = round_up(factor->count + count, 16) + 8;
    b.rows = pc_reserve(ctx, &factor->block, min_int(count, APPENDED) * b.step, sizeof *b.rows);
    bool ok = b.rows && pc_cholesky_reserve(ctx, factor, factor->count + count);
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
            accept_rows(&b, admission.required - first, admission.least_pivot);
    }
    return ok;
}
