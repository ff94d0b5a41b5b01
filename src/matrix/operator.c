#include "matrix/operator.h"

#include <inttypes.h>
#include <math.h>

#include "core/numbers.h"
#include "core/random.h"

enum { MOST_VECTORS = 64, BLOCK_ELEMENTS = 1 << 21 };

/* Loose enough for an operator that works in single precision. */
static const double AGREEMENT = 1e-4;

static bool accept_output(pauca_context *ctx, bool succeeded, const double *out, int64_t count)
{
    if (!succeeded)
        return pc_fail(ctx, PAUCA_OPERATOR_FAILED, "a product with the operator failed");
    for (int64_t k = 0; k < count; k++)
        if (!isfinite(out[k]))
            return pc_fail(ctx, PAUCA_INVALID_DATA, "a product with the operator contains %s",
                           isnan(out[k]) ? "NaN" : "infinity");
    return true;
}

bool pc_operator_apply(pauca_context *ctx, const pc_source *X, bool adjoint, int64_t count,
                       const double *in, double *out)
{
    pauca_product_fn product = adjoint ? X->op.adjoint : X->op.forward;
    return pc_alive(ctx) && accept_output(ctx, product(X->op.user, count, in, out), out,
                                          count * (adjoint ? X->p : X->n));
}

static double norm_of(int64_t n, const double *x)
{
    double norm = 0;
    for (int64_t i = 0; i < n; i++)
        norm = max_real(norm, fabs(x[i]));
    double squares = 0;
    for (int64_t i = 0; norm > 0 && i < n; i++)
        squares += (x[i] / norm) * (x[i] / norm);
    return norm * sqrt(squares);
}

bool pc_operator_check(pauca_context *ctx, const pc_source *X)
{
    int64_t n = X->n;
    int64_t p = X->p;
    for (int64_t j = 0; X->op.column_norms && j < p; j++)
        if (!(X->op.column_norms[j] >= 0 && X->op.column_norms[j] < INFINITY))
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "the operator's column_norms has %g at index %" PRId64,
                           X->op.column_norms[j], j);
    double *u = NULL;
    if (!NEW(ctx, u, 2 * (n + p)))
        return false;
    double *v = u + p;
    double *Xu = v + n;
    double *Xv = Xu + n;
    uint64_t state = 0;
    for (int64_t k = 0; k < n + p; k++)
        u[k] = 2 * next_uniform(&state) - 1;
    bool ok = pc_operator_apply(ctx, X, false, 1, u, Xu);
    /* With a part along Xu, the products cannot be so near 0 as to hide a wrong scale. */
    double size = ok ? norm_of(n, Xu) : 0;
    for (int64_t i = 0; size > 0 && i < n; i++)
        v[i] += 4 * Xu[i] / size;
    ok = ok && pc_operator_apply(ctx, X, true, 1, v, Xv);
    if (ok) {
        double forward = pc_dot(n, Xu, v);
        double adjoint = pc_dot(p, u, Xv);
        if (fabs(forward - adjoint) > AGREEMENT * (norm_of(n, Xu) + norm_of(p, Xv)))
            ok = pc_fail(ctx, PAUCA_INVALID_DATA,
                         "the operator's adjoint does not match its forward product: for random u "
                         "and v, v'(Xu) is %g but u'(X'v) is %g",
                         forward, adjoint);
    }
    free(u);
    return ok;
}

/* Room for a block of rows or columns, and for the unit vectors that give them. */
typedef struct {
    const pc_design *design;
    bool of_rows;
    int64_t width, length;
    double *units, *values;
} lines;

static bool open_lines(lines *l, const pc_design *design, bool of_rows, int64_t wanted)
{
    const pc_source *X = design->X;
    *l = (lines){design, of_rows, 0, of_rows ? X->p : X->n, NULL, NULL};
    l->width = min_int(min_int(wanted, MOST_VECTORS), 1 + BLOCK_ELEMENTS / max_int(X->n, X->p));
    if (!NEW_ZEROS(design->ctx, l->units, l->width * (X->n + X->p)))
        return false;
    l->values = l->units + l->width * (of_rows ? X->n : X->p);
    return true;
}

static bool check_norm(const pc_design *design, int64_t j, const double *column)
{
    const double *claimed = design->X->op.column_norms;
    double norm = claimed ? norm_of(design->X->n, column) : 0;
    return !claimed || fabs(norm - claimed[j]) <= AGREEMENT * norm ||
           pc_fail(design->ctx, PAUCA_INVALID_DATA,
                   "the operator's column_norms has %g at index %" PRId64
                   ", but that column's norm is %g",
                   claimed[j], j, norm);
}

/* Lines first + list[k], for up to `width` values of k. */
static bool fetch_lines(lines *l, int64_t first, pc_positions list)
{
    pauca_context *ctx = l->design->ctx;
    const pc_source *X = l->design->X;
    int64_t choices = l->of_rows ? X->n : X->p;
    bool directly = !l->of_rows && X->op.column;
    for (int64_t k = 0; k < list.count; k++)
        l->units[k * choices + first + pc_position(list, k)] = 1;
    bool ok = directly || pc_operator_apply(ctx, X, l->of_rows, list.count, l->units, l->values);
    for (int64_t k = 0; k < list.count; k++) {
        int64_t index = first + pc_position(list, k);
        double *line = l->values + k * l->length;
        l->units[k * choices + index] = 0;
        if (ok && directly)
            ok = pc_alive(ctx) &&
                 accept_output(ctx, X->op.column(X->op.user, index, line), line, X->n);
        ok = ok && (l->of_rows || check_norm(l->design, index, line));
    }
    return ok;
}

void pc_operator_gather(const pc_design *design, const pc_gather *what)
{
    lines l;
    bool ok = open_lines(&l, design, false, what->count);
    for (int64_t c = 0; c < what->count; c++) {
        if (c % l.width == 0)
            ok = ok &&
                 fetch_lines(&l, 0,
                             (pc_positions){min_int(l.width, what->count - c), what->columns + c});
        for (int64_t i = 0; i < what->row_count; i++) {
            int64_t row = design->rows ? design->rows[what->first_row + i] : what->first_row + i;
            ((double *)what->to[c])[i] = ok ? l.values[c % l.width * l.length + row] : 0;
        }
    }
    free(l.units);
}

static pc_moments moments_from(const pc_moments *m, int64_t j)
{
    return (pc_moments){m->sum + j, m->squares + j, m->dot + j, m->low + j, m->high + j};
}

static bool moments_by_columns(lines *l, int64_t typical_row, const double *w, const double *v,
                               double *shift, const pc_moments *out)
{
    for (int64_t j = 0; j < l->design->p; j += l->width) {
        pc_block X = {
            PAUCA_FLOAT64, false, l->values, l->length, min_int(l->width, l->design->p - j),
            l->length};
        if (!fetch_lines(l, j, (pc_positions){X.cols, NULL}))
            return false;
        for (int64_t k = 0; k < X.cols; k++)
            shift[j + k] = l->values[k * l->length + typical_row];
        pc_moments part = moments_from(out, j);
        pc_kernel()->moments(&X, shift + j, w, v, &part);
    }
    return true;
}

static bool moments_by_rows(lines *l, int64_t typical_row, const double *w, const double *v,
                            double *shift, const pc_moments *out)
{
    int64_t p = l->design->p;
    double *sums = NULL;
    bool ok =
        NEW(l->design->ctx, sums, 5 * p) && fetch_lines(l, typical_row, (pc_positions){1, NULL});
    for (int64_t j = 0; ok && j < p; j++)
        shift[j] = out->low[j] = out->high[j] = l->values[j];
    for (int64_t i = 0; ok && i < l->design->n; i += l->width) {
        pc_block X = {PAUCA_FLOAT64, true, l->values, min_int(l->width, l->design->n - i), p, p};
        pc_moments part = {sums, sums + p, sums + 2 * p, sums + 3 * p, sums + 4 * p};
        ok = fetch_lines(l, i, (pc_positions){X.rows, NULL});
        pc_kernel()->moments(&X, shift, w ? w + i : NULL, v + i, &part);
        for (int64_t j = 0; j < p; j++) {
            out->sum[j] += part.sum[j];
            out->squares[j] += part.squares[j];
            out->dot[j] += part.dot[j];
            out->low[j] = min_real(out->low[j], part.low[j]);
            out->high[j] = max_real(out->high[j], part.high[j]);
        }
    }
    free(sums);
    return ok;
}

static bool moments_by_norms(lines *l, const double *v, const pc_moments *out)
{
    const pc_source *X = l->design->X;
    for (int64_t j = 0; j < X->p; j++) {
        out->high[j] = X->op.column_norms[j];
        out->squares[j] = out->high[j] * out->high[j];
    }
    for (int64_t i = 0; i < X->n; i++)
        l->units[i] = 1;
    return pc_operator_apply(l->design->ctx, X, true, 1, l->units, out->sum) &&
           pc_operator_apply(l->design->ctx, X, true, 1, v, out->dot);
}

/* An operator's block is all its columns. */
static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    (void)first;
    double *const outputs[] = {shift, out->sum, out->squares, out->dot, out->low, out->high};
    for (size_t k = 0; k < sizeof outputs / sizeof *outputs; k++)
        CLEAR(outputs[k], count);
    bool by_norms = design->X->op.column_norms && !w;
    lines l;
    if (!open_lines(&l, design, by_norms || design->n < design->p, by_norms ? 1 : count))
        return;
    if (by_norms)
        moments_by_norms(&l, v, out);
    else if (l.of_rows)
        moments_by_rows(&l, typical_row, w, v, shift, out);
    else
        moments_by_columns(&l, typical_row, w, v, shift, out);
    free(l.units);
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    pc_operator_gather(design, &(pc_gather){0, design->n, 1, &j, (void *[]){x}});
}

void pc_correlate_by_product(const pc_design *design,
                             bool (*adjoint)(const pc_design *, int64_t, const double *, double *),
                             const pc_probe *probe, double *out)
{
    double *packed = NULL;
    bool ok = NEW(design->ctx, packed, probe->count * design->n);
    for (int64_t t = 0; ok && t < probe->count; t++)
        COPY(packed + t * design->n, probe->weighted[t], design->n);
    if (!ok || !adjoint(design, probe->count, packed, out))
        CLEAR(out, probe->count * design->p);
    for (int64_t t = 0; design->centred && t < probe->count; t++)
        pc_axpy(design->p, -probe->sum[t], design->centre, out + t * design->p);
    free(packed);
}

static bool apply_adjoint(const pc_design *design, int64_t count, const double *in, double *out)
{
    return pc_operator_apply(design->ctx, design->X, true, count, in, out);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    (void)first;
    (void)count;
    (void)out_step;
    pc_correlate_by_product(design, apply_adjoint, probe, out);
}

const pc_storage *pc_operator_storage(void)
{
    static const pc_storage storage = {
        moments,      read_column,   correlate_range,    pc_dense_pair_cost, pc_dense_select,
        pc_dense_dot, pc_dense_axpy, pc_dense_correlate, pc_dense_add,       pc_dense_gram,
        true};
    return &storage;
}
