#include "eigen/request.h"

#include <inttypes.h>

static const char *const METHODS[] = {"auto", "dec-b", "dec-c", "exact", "tpm",
                                      "trf",  "cwa",   "qmm",   NULL};
static const char *const SURROGATES[] = {"log", "lp", "exp", "l0", NULL};

/* Rounding would swamp a smaller ridge. */
static const double LEAST_RIDGE = 1e-12;

static int find_name(const char *const *names, const char *name)
{
    for (int k = 0; name && names[k]; k++)
        if (strcmp(names[k], name) == 0)
            return k;
    return -1;
}

bool pc_require(pauca_context *ctx, const void *pointer, const char *name)
{
    return pointer || pc_fail(ctx, PAUCA_INVALID_OPTION, "%s is NULL", name);
}

static bool check_at_least(pauca_context *ctx, const char *name, int64_t value, int64_t least)
{
    return value >= least ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "%s must be at least %" PRId64 ", not %" PRId64, name,
                   least, value);
}

static bool check_counts(pauca_context *ctx, const pauca_eig_options *o)
{
    if (!check_at_least(ctx, "components", o->components, 0) ||
        !check_at_least(ctx, "y_nonzeros", o->y_nonzeros, 0) ||
        !check_at_least(ctx, "max_work", o->max_work, 0))
        return false;
    if (!o->sweep)
        return check_at_least(ctx, "nonzeros", o->nonzeros, 1);
    if (o->components > 1 || o->y_nonzeros > 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "a sweep is of one component, with one limit on all its non-zeros");
    bool ok = check_at_least(ctx, "sweep_count", o->sweep_count, 1);
    for (int64_t t = 0; ok && t < o->sweep_count; t++)
        ok = check_at_least(ctx, "each count of a sweep", o->sweep[t], 1);
    return ok;
}

static bool check_working_set(pauca_context *ctx, const pauca_eig_options *o)
{
    if (o->random_indices >= 0 && o->swap_indices >= 0 && o->swap_indices % 2 == 0 &&
        (o->random_indices > 0 || o->swap_indices > 0))
        return true;
    return pc_fail(ctx, PAUCA_INVALID_OPTION,
                   "the working set (%" PRId64 ", %" PRId64 ") must have 0 or more random indices "
                   "and an even number of swap indices, and may not be empty",
                   o->random_indices, o->swap_indices);
}

static bool check_scope(pauca_context *ctx, const pauca_eig_options *o, bool from_data)
{
    if (!from_data)
        return (o->components <= 1 && o->y_nonzeros == 0 && !o->standardize) ||
               pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "components, y_nonzeros and standardize apply only to data");
    if (!o->largest || o->start)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "largest and start apply only to pauca_eig");
    return (o->ridge >= LEAST_RIDGE && o->ridge <= 1 / LEAST_RIDGE) ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "ridge must be from %g to %g, not %g", LEAST_RIDGE,
                   1 / LEAST_RIDGE, o->ridge);
}

bool pc_read_eig_request(pc_eig_request *request, pauca_context *ctx,
                         const pauca_eig_options *options, bool from_data)
{
    pc_begin(ctx);
    pauca_eig_options *o = &request->options;
    pauca_eig_options_init(o);
    if (!pc_require_cpu(ctx, "the search for sparse eigenvectors") ||
        !pc_read_sized(ctx, "options", options, o, sizeof *o))
        return false;
    int method = find_name(METHODS, o->method);
    if (method < 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "method must be auto, dec-b, dec-c, exact, tpm, trf, cwa or qmm, not \"%s\"",
                       o->method ? o->method : "");
    int surrogate = find_name(SURROGATES, o->surrogate);
    if (surrogate < 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "surrogate must be log, lp, exp or l0, not \"%s\"",
                       o->surrogate ? o->surrogate : "");
    request->ctx = ctx;
    request->method = (pc_eig_method)method;
    request->surrogate = (pc_surrogate)surrogate;
    request->work_limit = o->max_work > 0 ? 1e3 * (double)o->max_work : INFINITY;
    return check_counts(ctx, o) && check_working_set(ctx, o) && check_scope(ctx, o, from_data);
}
