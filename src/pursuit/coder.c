#include "pursuit/coder.h"

#include <math.h>

bool pc_dictionary_init(pc_dictionary *d, const pc_atoms *atoms, double signals)
{
    const pc_design *design = &atoms->problem.design;
    pauca_context *ctx = design->ctx;
    int64_t p = design->p;
    *d = (pc_dictionary){.units = atoms->units, .p = p, .step = design->step};
    if (!NEW(ctx, d->Z, p * d->step) || !NEW(ctx, d->atoms, p) || !NEW(ctx, d->centre, p) ||
        !NEW(ctx, d->scale, p) || !NEW(ctx, d->weight, p))
        return false;
    COPY(d->centre, design->centre, p);
    COPY(d->scale, design->scale, p);
    for (int64_t j = 0; j < p; j++) {
        double *z = d->Z + j * d->step;
        design->storage->read(design, j, z);
        pc_kernel()->scale(design->n, d->scale[j],
                           &(pc_column){PAUCA_FLOAT64, z, d->centre[j], NULL}, z);
        d->atoms[j] = z;
        d->weight[j] = atoms->problem.entry[j] > 0 ? 1 / atoms->problem.entry[j] : 1;
    }
    const pauca_pursuit_options *options = &d->units.options;
    bool screened = options->method == PAUCA_OMP && !options->positive &&
                    pc_screen_pays(design->n, p, signals, pc_expected_steps(options, design->n, p));
    return (options->method == PAUCA_THRESHOLD || pc_gram_of_all(design, &d->gram)) &&
           (!screened || pc_rough_atoms_init(&d->rough, ctx, d->atoms, design->n, &d->gram));
}

void pc_dictionary_free(pc_dictionary *d)
{
    free(d->Z);
    free((void *)d->atoms);
    free(d->centre);
    free(d->scale);
    free(d->weight);
    free(d->gram.values);
    pc_rough_atoms_free(&d->rough);
}

int64_t pc_code_capacity(const pc_dictionary *d)
{
    const pauca_pursuit_options *options = &d->units.options;
    if (options->method == PAUCA_THRESHOLD)
        return d->p;
    return min_int(d->units.rank, options->nonzeros ? options->nonzeros : d->p);
}

static double measure_residual(pc_pursuit *s)
{
    const pc_workspace *w = s->owner;
    int64_t n = w->dictionary->units.n;
    COPY(w->residual, w->signal, n);
    for (int64_t i = 0; i < s->factor->count; i++)
        pc_axpy(n, -s->x[i], w->dictionary->atoms[s->factor->members[i]], w->residual);
    return pc_dot(n, w->residual, w->residual);
}

static int64_t correlation_step(const pc_dictionary *d)
{
    return round_up(d->p, 16) + 8;
}

bool pc_workspace_init(pc_workspace *w, pauca_context *ctx, const pc_dictionary *d, int64_t width)
{
    int64_t slots = correlation_step(d);
    int64_t members = d->gram.count ? round_up(pc_code_capacity(d) + 1, 8) : 0;
    w->dictionary = d;
    w->screened = d->rough.gram != NULL;
    if (!NEW(ctx, w->signals, (width + 1) * d->step) || !NEW(ctx, w->correlations, width * slots) ||
        !NEW(ctx, w->vectors, 2 * slots + 4 * members) || !NEW(ctx, w->measures, width) ||
        !pc_cholesky_reserve(ctx, &w->factor, members) ||
        (w->screened && !pc_screen_init(&w->screen, ctx, &d->rough, width, members)))
        return false;
    w->residual = w->signals + width * d->step;
    double *x = w->vectors + 2 * slots;
    w->pursuit = (pc_pursuit){.ctx = &w->alone,
                              .gram = &d->gram,
                              .measure = measure_residual,
                              .owner = w,
                              .weight = d->weight,
                              .a = w->vectors,
                              .barred = w->vectors + slots,
                              .factor = &w->factor,
                              .x = x,
                              .sign = x + members,
                              .d = x + 2 * members,
                              .turn = x + 3 * members};
    return true;
}

void pc_workspace_free(pc_workspace *w)
{
    free(w->signals);
    free(w->correlations);
    free(w->vectors);
    free(w->measures);
    pc_cholesky_free(&w->factor);
    pc_screen_free(&w->screen);
}

/* Ordinary signals take two vector passes. Any other goes the design's careful way. */
static bool normalise(pc_workspace *w, double *y, pc_measure *measure)
{
    const pc_units *units = &w->dictionary->units;
    pc_design rows = {.ctx = &w->alone, .n = units->n, .centred = units->options.fit_intercept};
    double squares = rows.centred ? 0 : pc_dot(rows.n, y, y);
    if (squares > 1e-200 && squares < 1e200) {
        *measure = (pc_measure){0, 1 / sqrt(squares), 0};
        pc_kernel()->scale(rows.n, measure->scale, &(pc_column){PAUCA_FLOAT64, y, 0, NULL}, y);
        return true;
    }
    bool ok = pc_design_normalise(&rows, y, "", -1, measure);
    w->alone.status = PAUCA_OK;
    return ok;
}

int64_t pc_prepare_signals(pc_workspace *w, int64_t count)
{
    const pc_dictionary *d = w->dictionary;
    for (int64_t t = 0; t < count; t++) {
        if (!normalise(w, pc_signal_at(w, t), &w->measures[t]))
            return t;
        w->prepared[t] = pc_signal_at(w, t);
    }
    if (w->screened) {
        pc_screen_signals(&w->screen, w->prepared, count);
        return -1;
    }
    CLEAR(w->correlations, count * correlation_step(d));
    pc_kernel()->cross(d->units.n, &(pc_vectors){PAUCA_FLOAT64, d->p, d->atoms, NULL}, w->prepared,
                       count, 1, w->correlations, 1, correlation_step(d));
    return -1;
}

pauca_code_report pc_threshold(const pauca_pursuit_options *options, int64_t p, const double *c,
                               const double *scale, double signal_norm, int64_t *indices,
                               double *values)
{
    pauca_code_report report = {sizeof report, 0, 0, NAN, options->penalty, 1, PAUCA_END_PENALTY};
    for (int64_t j = 0; j < p; j++) {
        double product = scale[j] > 0 ? c[j] * signal_norm / scale[j] : 0;
        double excess = (options->positive ? product : fabs(product)) - options->penalty;
        if (excess > 0) {
            indices[report.count] = j;
            values[report.count++] = copysign(excess, product);
        }
    }
    return report;
}

bool pc_code_signal(pc_workspace *w, int64_t t, int64_t *indices, double *values,
                    pauca_code_report *report)
{
    const pc_dictionary *d = w->dictionary;
    pc_pursuit *s = &w->pursuit;
    pc_measure measure = w->measures[t];
    double norm = measure.scale > 0 ? 1 / measure.scale : 1;
    s->c = w->correlations + (w->screened ? 0 : t * correlation_step(d));
    if (d->units.options.method == PAUCA_THRESHOLD) {
        *report = pc_threshold(&d->units.options, d->p, s->c, d->scale, norm, indices, values);
        return true;
    }
    w->signal = pc_signal_at(w, t);
    s->limits = pc_limits_for(&d->units, norm);
    s->screen = w->screened ? &w->screen : NULL;
    w->screen.current = t;
    pc_pursuit_start(s, measure.scale > 0);
    while (!s->ended)
        pc_pursuit_step(s);
    w->given_up += w->screened && !s->screen;
    if (s->squared_residual < TRUSTED_RESIDUAL)
        s->squared_residual = measure_residual(s);

    pc_pursuit_conclude(s);
    *report = pc_describe(&d->units, s, norm);
    report->intercept = measure.centre;
    double floor = pc_pursuit_floor(s);
    for (int64_t i = 0; i < s->factor->count; i++) {
        if (!pc_is_nonzero(s, i, floor))
            continue;
        int64_t j = s->factor->members[i];
        double value = s->x[i] * (norm * d->scale[j]);
        report->intercept -= value * d->centre[j];
        int64_t place = report->count++;
        for (; place > 0 && indices[place - 1] > j; place--) {
            indices[place] = indices[place - 1];
            values[place] = values[place - 1];
        }
        indices[place] = j;
        values[place] = value;
    }
    return isfinite(report->intercept);
}
