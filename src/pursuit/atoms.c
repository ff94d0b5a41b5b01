#include "pursuit/atoms.h"

#include <inttypes.h>
#include <math.h>

bool pc_read_pursuit(pc_pursuit_request *call, pauca_context *ctx, const pauca_matrix *A,
                     const pauca_pursuit_options *options)
{
    pc_begin(ctx);
    pc_request *request = &call->request;
    pauca_pursuit_options *o = &call->options;
    *request = (pc_request){.ctx = ctx, .X_name = "the matrix of atoms", .y_name = "the signal"};
    pauca_pursuit_options_init(o);
    if (!pc_require_cpu(ctx, "a pursuit") || !pc_read_matrix(ctx, A, &request->X) ||
        !pc_read_sized(ctx, "options", options, o, sizeof *o) ||
        !pc_check_non_negative(ctx, "max_residual", o->max_residual) ||
        !pc_check_non_negative(ctx, "noise", o->noise) ||
        !pc_check_non_negative(ctx, "the penalty", o->penalty))
        return false;
    if ((unsigned)o->method > PAUCA_THRESHOLD)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "method has the unknown value %d",
                       (int)o->method);
    if (o->nonzeros < 0 || o->nonzeros > request->X.cols)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "the number of non-zeros must be between 1 and the %" PRId64
                       " atoms, but is %" PRId64,
                       request->X.cols, o->nonzeros);
    if (o->max_steps < 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "max_steps may not be negative, but is %" PRId64,
                       o->max_steps);
    if (o->noise > 0 && o->max_residual > 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "give max_residual or noise, not both");
    if (o->method == PAUCA_OMP && o->penalty > 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "OMP takes no penalty");
    if (o->noise > 0)
        o->max_residual = o->noise * sqrt((double)request->X.rows);
    if (o->method == PAUCA_THRESHOLD &&
        (o->nonzeros || o->max_residual > 0 || o->standardize || o->fit_intercept))
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "thresholding takes only a penalty and positive");
    if (o->method == PAUCA_LAR && o->positive)
        o->method = PAUCA_LASSO_LARS;
    pauca_lasso_options_init(&request->options);
    request->options.fit_intercept = o->fit_intercept;
    request->options.standardize = o->standardize;
    request->options.positive = o->positive;
    return true;
}

double pc_expected_steps(const pauca_pursuit_options *options, int64_t n, int64_t p)
{
    double rank = (double)min_int(n, p);
    if (options->method == PAUCA_THRESHOLD)
        return 1;
    if (options->nonzeros || options->max_steps)
        return min_real(rank, (double)(options->nonzeros ? options->nonzeros : options->max_steps));
    return options->max_residual > 0 || options->penalty > 0 ? 1 + rank / 8 : rank;
}

bool pc_atoms_init(pc_atoms *atoms, pc_problem *problem, const pauca_pursuit_options *options,
                   double steps)
{
    const pc_design *design = &problem->design;
    double *entry = NULL;
    if ((steps >= 20 && !pc_problem_add_shadow(problem)) || !NEW(design->ctx, entry, design->p))
        return false;
    double least = HUGE_PENALTY;
    double most = 0;
    for (int64_t j = 0; j < design->p; j++) {
        least = min_real(least, problem->entry[j] > 0 ? problem->entry[j] : least);
        most = max_real(most, problem->entry[j]);
    }
    /* Levels get squared. Atoms smaller than this enter only at the very end, in any case. */
    least = max_real(least, most * 1e-100);
    for (int64_t j = 0; j < design->p; j++)
        entry[j] = problem->entry[j] > 0 && options->method != PAUCA_OMP
                       ? max_real(problem->entry[j] / least, 1)
                       : problem->entry[j] > 0;
    atoms->largest_entry = options->method == PAUCA_OMP ? 1 : max_real(most / least, 1);
    atoms->problem = *problem;
    atoms->problem.entry = entry;
    atoms->units =
        (pc_units){*options, design->n, min_int(design->n - design->centred, problem->eligible),
                   least * sqrt((double)design->n)};
    return true;
}

void pc_atoms_free(pc_atoms *atoms)
{
    free(atoms->problem.entry);
}

pc_limits pc_limits_for(const pc_units *units, double signal_norm)
{
    const pauca_pursuit_options *o = &units->options;
    /* A bound that equals the signal's norm must count as met, despite rounding. */
    double residual = min_real(o->max_residual / signal_norm, 2);
    return (pc_limits){o->method,
                       o->positive,
                       units->rank,
                       o->nonzeros ? o->nonzeros : INT64_MAX,
                       o->max_steps ? o->max_steps : INT64_MAX,
                       min_real(o->penalty / signal_norm / units->penalty_unit, HUGE_PENALTY),
                       residual > 1 - 1e-15 ? 4 : residual * residual};
}

pauca_code_report pc_describe(const pc_units *units, const pc_pursuit *pursuit, double signal_norm)
{
    pauca_code_report report = {
        .size = sizeof report, .steps = pursuit->steps, .ending = pursuit->ending};
    report.residual_norm = signal_norm * sqrt(max_real(pursuit->squared_residual, 0));
    report.penalty = pursuit->level * units->penalty_unit * signal_norm;
    if (units->options.method == PAUCA_OMP)
        report.penalty = NAN;
    else if (pursuit->level == pursuit->limits.level)
        report.penalty = units->options.penalty;
    return report;
}
