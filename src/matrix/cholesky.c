#include "matrix/cholesky.h"

#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "kernel/kernel.h"

/* A kernel's call costs more than it saves on a factor this small. */
enum { SMALL = 20 };
enum { APPENDED = 48, TASK_ROWS = 12, FORWARD_ROWS = 12, BACKWARD_ROWS = 8 };

/* Row i is padded to a multiple of eight elements. */
static int64_t row_offset(int64_t i)
{
    int64_t eights = i >> 3;
    return 8 * (eights + 1) * (4 * eights + (i & 7));
}

static double *row_of(const pc_cholesky *factor, int64_t i)
{
    return factor->values + row_offset(i);
}

const double *pc_cholesky_row(const pc_cholesky *factor, int64_t i)
{
    return row_of(factor, i);
}

void pc_cholesky_free(pc_cholesky *factor)
{
    free(factor->members);
    free(factor->values);
    free(factor->inverse_diagonal);
    free(factor->rotations);
    free(factor->block.data);
}

/* Unlike realloc, it keeps them aligned and on huge pages. */
static bool move_values(pauca_context *ctx, pc_cholesky *factor, int64_t capacity)
{
    double *values = NULL;
    if (!NEW(ctx, values, row_offset(capacity)))
        return false;
    if (factor->count > 0)
        COPY(values, factor->values, row_offset(factor->count));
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
        !RESIZE(ctx, factor->rotations, 2 * capacity) ||
        !(ctx->frugal ? RESIZE(ctx, factor->values, row_offset(capacity))
                      : move_values(ctx, factor, capacity)))
        return false;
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
    if (factor->count <= SMALL) {
        for (int64_t i = factor->count - 1; i >= 0; i--) {
            double sum = x[i];
            for (int64_t r = factor->count - 1; r > i; r--)
                sum -= row_of(factor, r)[i] * x[r];
            x[i] = sum * factor->inverse_diagonal[i];
        }
        return;
    }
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

static void forward_one(const pc_cholesky *factor, int64_t from, double *x)
{
    if (factor->count - from > SMALL) {
        forward(factor, from / 8 * 8, x, 1, 0);
        return;
    }
    for (int64_t i = from; i < factor->count; i++) {
        const double *row = row_of(factor, i);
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
    double *row = row_of(factor, k);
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

void pc_cholesky_solve(const pc_cholesky *factor, double *x)
{
    int64_t zeros = 0;
    while (zeros < factor->count && x[zeros] == 0)
        zeros++;
    forward_one(factor, zeros, x);
    backward(factor, x);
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
        double *row = row_of(factor, i);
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

/* Each later row moves up by one. It is left with an element past the diagonal, which a Givens
 * rotation removes, after those of the rows above. */
void pc_cholesky_remove_one(pc_cholesky *factor, int64_t removed)
{
    double *rotations = factor->rotations;
    for (int64_t first = removed + 1; first < factor->count; first += ROTATED_ROWS) {
        int64_t height = min_int(ROTATED_ROWS, factor->count - first);
        double *rows[ROTATED_ROWS + 1];
        double carried[ROTATED_ROWS] = {0};
        for (int64_t k = 0; k <= ROTATED_ROWS; k++)
            rows[k] = row_of(factor, first - 1 + min_int(k, height));
        for (int64_t k = 0; k < height; k++) {
            COPY(rows[k], rows[k + 1], removed);
            carried[k] = rows[k + 1][removed];
        }
        int64_t c = removed;
        if (height == ROTATED_ROWS && first - 1 > removed) {
            pc_kernel()->rotate(rows, removed, first - 1, rotations, carried);
            c = first - 1;
        }
        for (; c < first - 1 + height; c++) {
            int64_t k = max_int(c - (first - 1), 0);
            if (c >= first - 1) {
                double diagonal = rows[k + 1][c + 1];
                double inverse = 1 / sqrt(carried[k] * carried[k] + diagonal * diagonal);
                rotations[2 * c] = carried[k] * inverse;
                rotations[2 * c + 1] = diagonal * inverse;
                factor->inverse_diagonal[c] = inverse;
                factor->members[c] = factor->members[c + 1];
            }
            double cosine = rotations[2 * c];
            double sine = rotations[2 * c + 1];
            for (; k < height; k++) {
                double next = rows[k + 1][c + 1];
                rows[k][c] = cosine * carried[k] + sine * next;
                carried[k] = cosine * next - sine * carried[k];
            }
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
    /* Where removals crowd, it is cheaper to cut the factor there and append the survivors again.
     */
    int64_t rotated = count;
    double saving = 0;
    double rotation_cost = 0;
    for (int64_t k = count - 1; k >= 0; k--) {
        double at = (double)positions[k];
        double later = (double)(factor->count - positions[k] - (count - k));
        rotation_cost += later * (0.1 * later + 0.1 * at + 15);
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
        pc_cholesky_remove_one(factor, positions[k]);
    }
    return pc_cholesky_append(ctx, factor, factor->members + cut, survivors,
                              (pc_admission){survivors, 0}, entries, arg);
}
