#include "lasso/judge.h"

#include "lasso/certificate.h"

bool pc_judge_init(pc_judge *judge, const pc_problem *problem, int64_t capacity)
{
    const pc_design *design = &problem->design;
    if (!pc_backend_open(&judge->host, design->ctx, PAUCA_CPU) ||
        !pc_design_map_init(&judge->map, &judge->host, design))
        return false;
    judge->capacity = capacity;
    judge->x = pc_vector(&judge->host, capacity * design->p, NULL);
    judge->g = pc_vector(&judge->host, capacity * design->p, NULL);
    judge->r = pc_vector(&judge->host, capacity * design->n, NULL);
    return pc_backend_ok(&judge->host);
}

void pc_judge_free(pc_judge *judge)
{
    pc_design_map_free(&judge->map);
    pc_backend_close(&judge->host);
    free(judge->terms.data);
    pc_point_free(&judge->point);
}

static bool judge_one(pc_judge *judge, const pc_job *job, int64_t index, int64_t t,
                      pc_solution *solution)
{
    const pc_problem *problem = job->problem;
    const pauca_lasso_options *options = &problem->request->options;
    int64_t n = problem->design.n;
    int64_t p = problem->design.p;
    const double *x = judge->x + t * p;
    const double *g = judge->g + t * p;
    pc_penalty penalty = pc_penalty_of(job->response, job->alphas[index], job->l1_ratio);
    int64_t count = 0;
    for (int64_t j = 0; j < p; j++)
        count += x[j] != 0 || fabs(g[j]) * problem->entry[j] > penalty.l1;
    pc_term *terms = pc_reserve(judge->host.ctx, &judge->terms, count, sizeof *terms);
    pc_point *point = &judge->point;
    if (!terms || !pc_point_reserve(judge->host.ctx, point, count))
        return false;
    point->count = 0;
    for (int64_t j = 0, k = 0; k < count; j++) {
        if (x[j] != 0 || fabs(g[j]) * problem->entry[j] > penalty.l1) {
            terms[k++] = (pc_term){x[j], g[j], pc_column_penalty(problem, penalty, j)};
            point->columns[point->count] = j;
            point->values[point->count] = x[j];
            point->count += x[j] != 0;
        }
    }
    const double *r = judge->r + t * n;
    pc_certificate c = pc_certify(terms, count, 1, pc_dot(n, r, r), n, options->positive);
    solution->report.objective = pc_in_user_units(job->response, c.objective);
    solution->report.gap = pc_in_user_units(job->response, c.gap);
    solution->report.converged = pc_meets(c, max_real(options->tol, LEAST_TOL));
    solution->coef.count = 0;
    return pc_solution_set(solution, problem, job->response, point);
}

bool pc_judge_answers(pc_judge *judge, const pc_job *job, int64_t first, int64_t count,
                      pc_solution *solutions)
{
    pc_linear *Z = &judge->map.linear;
    double since = pc_now();
    Z->forward(Z, count, judge->x, judge->r);
    PC_RUN(&judge->host, map,
           &(pc_map){MAP_COMBINE, Z->rows, count, judge->r, .in = {job->response->y, judge->r},
                     .common = {true}, .s = {1, -1}});
    Z->adjoint(Z, count, judge->r, judge->g);
    for (int64_t t = 0; t < count && pc_backend_ok(&judge->host); t++)
        judge_one(judge, job, first + t, t, &solutions[first + t]);
    pc_charge(judge->host.ctx, PHASE_CERTIFY, since);
    return pc_backend_ok(&judge->host);
}
