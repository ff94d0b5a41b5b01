/* A row's largest entries say how good a start its variable would make. Where C = I they also bound
 * every value, by Gershgorin's theorem. */
#include "core/random.h"
#include "core/threads.h"
#include "eigen/solve.h"

enum { PARTS = 8, LEAST_ROWS = 64, LARGEST_SURVEYED_WHOLE = 16384, MOST_PARTNERS = 49 };
static const double NEGLIGIBLE_COST = 4e6;

typedef struct {
    double pair_value;
    int64_t pair[2];
    double *bounds; /* by answer */
    double squares;
} findings;

typedef struct {
    pc_survey *survey;
    const pc_pencil *pencil;
    const pc_answers *answers;
    pc_survey_aim aim;
    bool positive, by_planes, bounds;
    int64_t partners; /* to rank in each row; the others count as equal to the last */
    findings parts[PARTS];
} survey_job;

/* A part's own memory. */
typedef struct {
    findings *found;
    double *values;
    pc_ranked *ranked;
} desk;

static int64_t rank_partners(const survey_job *job, const double *row, bool magnitudes,
                             pc_ranked *ranked)
{
    int64_t count = pc_rank(row, 0, job->pencil->n, magnitudes, job->partners, ranked);
    if (job->answers->count > 1)
        pc_sort_ranked(ranked, count);
    return count;
}

static void consider_pair(findings *found, double value, int64_t i, int64_t j)
{
    if (value > found->pair_value && i != j) {
        found->pair_value = value;
        found->pair[0] = i;
        found->pair[1] = j;
    }
}

/* For semidefinite A, the row's largest entries are a vector whose value is at least own + squares
 * / own. That alone would favour close pairs over looser clusters, so the promise is halfway from
 * it to Gershgorin's own + sum. */
static void judge_by_entries(const survey_job *job, const desk *d, int64_t place, double *A)
{
    const pc_survey *survey = job->survey;
    int64_t i = survey->variables[place];
    double own = job->pencil->diagonal[i];
    A[i] = 0;
    int64_t count = rank_partners(job, A, !job->positive, d->ranked);
    double sum = 0;
    double squares = 0;
    double last = count > 0 ? DBL_MAX : 0;
    for (int64_t t = 0, k = 0; t < job->answers->count; t++) {
        for (; k < min_int(count, job->answers->at[t].limits.total - 1); k++) {
            double entry = max_real(d->ranked[k].score, 0);
            last = min_real(last, entry);
            sum += entry;
            squares += entry * entry;
            if (!job->by_planes)
                consider_pair(d->found, own + entry, i, d->ranked[k].index);
        }
        int64_t others = job->answers->at[t].limits.total - 1;
        double all = sum + (double)(others - k) * last;
        double all_squares = squares + (double)(others - k) * last * last;
        d->found->bounds[t] = max_real(
            d->found->bounds[t], own + all + 4 * (double)others * DBL_EPSILON * (fabs(own) + all));
        if (!job->by_planes)
            survey->promise[t * survey->rows + place] =
                own + (all + all_squares / max_real(own, NEGLIGIBLE)) / 2;
    }
}

static void judge_by_planes(const survey_job *job, const desk *d, int64_t place, const double *A,
                            const double *C)
{
    const pc_survey *survey = job->survey;
    const pc_pencil *pencil = job->pencil;
    int64_t i = survey->variables[place];
    double own = pencil->diagonal[i];
    pc_planes planes = {pencil->diagonal, A, C, A, C, 0, own, 1, job->positive};
    pc_kernel()->plane_values(pencil->n, &planes, d->values);
    d->values[i] = -INFINITY;
    int64_t count = rank_partners(job, d->values, false, d->ranked);
    double promise = own;
    for (int64_t t = 0, k = 0; t < job->answers->count; t++) {
        for (; k < min_int(count, job->answers->at[t].limits.total - 1); k++) {
            int64_t j = d->ranked[k].index;
            promise += d->ranked[k].score - max_real(own, pencil->diagonal[j]);
            consider_pair(d->found, d->ranked[k].score, i, j);
        }
        survey->promise[t * survey->rows + place] = promise;
    }
}

static int64_t batch_of(const pc_pencil *pencil)
{
    return max_int(pencil->cost.batch, ROW_BATCH);
}

static void survey_part(void *arg, int64_t part, void *scratch)
{
    (void)scratch;
    survey_job *job = arg;
    const pc_pencil *pencil = job->pencil;
    const pc_survey *survey = job->survey;
    int64_t batch = batch_of(pencil);
    int64_t share = round_up(divide_up(survey->rows, PARTS), batch);
    int64_t end = min_int((part + 1) * share, survey->rows);
    desk d = {.found = &job->parts[part]};
    bool ok = part * share < end &&
              NEW_ZEROS(pencil->ctx, d.values, (1 + (1 + pencil->has_c) * batch) * pencil->step) &&
              NEW(pencil->ctx, d.ranked, pencil->n);
    double *A[WIDEST_BATCH];
    double *C[WIDEST_BATCH];
    for (int64_t k = 0; ok && k < batch; k++) {
        A[k] = d.values + (1 + k) * pencil->step;
        C[k] = pencil->has_c ? A[k] + batch * pencil->step : NULL;
    }
    for (int64_t first = part * share; ok && first < end; first += batch) {
        int64_t count = min_int(batch, end - first);
        ok = pencil->rows(pencil, survey->variables + first, count, A, C) && pc_alive(pencil->ctx);
        for (int64_t k = 0; ok && k < count; k++) {
            if (job->aim == SURVEY_FOR_BOUNDS)
                d.found->squares += pc_dot(pencil->n, A[k], A[k]);
            if (job->by_planes)
                judge_by_planes(job, &d, first + k, A[k], C[k]);
            if (job->bounds || !job->by_planes)
                judge_by_entries(job, &d, first + k, A[k]);
        }
    }
    free(d.values);
    free(d.ranked);
}

static double row_cost(const survey_job *job)
{
    const pc_pencil *pencil = job->pencil;
    double each = (job->partners >= PEAK_BUCKETS / 2 ? 8 : 0.1) + (job->by_planes ? 0.5 : 0);
    return pencil->cost.pass / (double)batch_of(pencil) + pencil->cost.row +
           each * (double)pencil->n + 20 * (double)job->partners + 500;
}

static int64_t affordable_rows(const survey_job *job, double budget)
{
    const pc_pencil *pencil = job->pencil;
    double n = (double)pencil->n;
    /* Rows that exist in memory have been read once already. */
    if (pencil->cost.pass == 0 && pencil->n <= LARGEST_SURVEYED_WHOLE && row_cost(job) < 2 * n)
        return pencil->n;
    return (int64_t)min_real(n, max_real(budget / row_cost(job), LEAST_ROWS));
}

/* A semidefinite block is bounded by its trace. So a support that beats an answer has one of the
 * first few variables in the order of the diagonal, and this says how many. */
static int64_t decisive_rows(const survey_job *job, const pc_ranked *order)
{
    int64_t n = job->pencil->n;
    int64_t rows = 0;
    for (int64_t t = 0; t < job->answers->count; t++) {
        const pc_answer *answer = &job->answers->at[t];
        int64_t k = answer->limits.total;
        double trace = 0;
        for (int64_t j = rows; j < min_int(rows + k, n); j++)
            trace += order[j].score;
        for (; k > 1 && rows < n && trace > answer->point.value; rows++)
            trace += (rows + k < n ? order[rows + k].score : 0) - order[rows].score;
    }
    return min_int(n, max_int(rows, LEAST_ROWS));
}

/* The decisive rows if they are affordable; otherwise half by their diagonal, and half at random.
 */
static void choose_rows(survey_job *job, pc_ranked *ranked)
{
    const pc_pencil *pencil = job->pencil;
    pc_survey *survey = job->survey;
    int64_t n = pencil->n;
    for (int64_t i = 0; i < n; i++)
        ranked[i] = (pc_ranked){pencil->diagonal[i], i};
    if (job->aim == SURVEY_FOR_STARTS && pencil->semidefinite && !pencil->has_c &&
        (double)n * row_cost(job) > NEGLIGIBLE_COST) {
        pc_sort_ranked(ranked, n);
        int64_t decisive = decisive_rows(job, ranked);
        if (decisive <= survey->rows) {
            survey->rows = decisive;
            job->bounds = true;
            return;
        }
    }
    if (survey->rows == n)
        return;
    uint64_t random = 0;
    for (int64_t i = 0; i < n; i++) /* so that equal diagonals do not favour the first rows */
        ranked[i].score += 1e-9 * pencil->size * next_uniform(&random);
    int64_t half = survey->rows / 2;
    pc_select_best(ranked, n, half);
    for (int64_t i = half; i < n; i++)
        ranked[i].score = pencil->unit[ranked[i].index] == 0 ? -1 : next_uniform(&random);
    pc_select_best(ranked + half, n - half, survey->rows - half);
}

/* In a semidefinite matrix no entry is above the geometric mean of its two diagonal ones. */
static void bound_unseen_rows(const survey_job *job, const pc_ranked *order, double *bounds)
{
    double noise = job->pencil->noise;
    double own = max_real(order[job->survey->rows].score, 0) + noise;
    double sum = own;
    for (int64_t t = 0, k = 0; t < job->answers->count; t++) {
        for (; k < job->answers->at[t].limits.total - 1; k++)
            sum += sqrt(own * (max_real(order[k].score, 0) + noise));
        bounds[t] = sum * (1 + 4 * (double)(k + 1) * DBL_EPSILON);
    }
}

static void gather_findings(const survey_job *job, pc_answers *answers)
{
    findings best = {-INFINITY, {0, -1}, NULL};
    for (int part = 0; part < PARTS; part++)
        consider_pair(&best, job->parts[part].pair_value, job->parts[part].pair[0],
                      job->parts[part].pair[1]);
    job->survey->squares = job->bounds && job->aim == SURVEY_FOR_BOUNDS ? 0 : INFINITY;
    for (int part = 0; part < PARTS; part++)
        job->survey->squares += job->parts[part].squares;
    COPY(job->survey->pair, best.pair, 2);
    for (int64_t t = 0; job->bounds && t < answers->count; t++) {
        double bound = -INFINITY;
        for (int part = 0; part < PARTS; part++)
            bound = max_real(bound, job->parts[part].bounds[t]);
        bound += job->pencil->noise * (double)(answers->at[t].limits.total - 1);
        answers->at[t].bound = min_real(answers->at[t].bound, bound);
    }
}

bool pc_survey_rows(pc_survey *survey, const pc_pencil *pencil, bool positive, pc_survey_aim aim,
                    double budget, pc_answers *answers)
{
    pauca_context *ctx = pencil->ctx;
    survey_job job = {.survey = survey,
                      .pencil = pencil,
                      .answers = answers,
                      .aim = aim,
                      .positive = positive,
                      .by_planes = aim == SURVEY_FOR_PAIR || pencil->has_c,
                      .partners = answers->at[answers->count - 1].limits.total - 1};
    if (aim == SURVEY_FOR_STARTS)
        job.partners = min_int(job.partners, MOST_PARTNERS);
    for (int64_t i = 0; i < pencil->n && !pencil->semidefinite; i++)
        job.by_planes |= pencil->diagonal[i] <= 0;
    survey->rows = affordable_rows(&job, budget);
    pc_ranked *ranked = NULL;
    if (!NEW(ctx, ranked, pencil->n))
        return false;
    job.bounds = survey->rows == pencil->n && !pencil->has_c;
    choose_rows(&job, ranked);
    double *bounds = NULL;
    bool ok = NEW(ctx, survey->variables, survey->rows) &&
              NEW(ctx, survey->promise, answers->count * survey->rows) &&
              NEW(ctx, bounds, PARTS * pc_padded_count(answers->count));
    for (int64_t k = 0; ok && k < survey->rows; k++)
        survey->variables[k] = ranked[k].index;
    for (int part = 0; ok && part < PARTS; part++) {
        job.parts[part] =
            (findings){-INFINITY, {0, -1}, bounds + part * pc_padded_count(answers->count)};
        for (int64_t t = 0; t < answers->count; t++)
            job.parts[part].bounds[t] = -INFINITY;
    }
    if (ok && job.bounds && survey->rows < pencil->n)
        bound_unseen_rows(&job, ranked, job.parts[0].bounds);
    free(ranked);
    ok = ok && pc_parallel_jobs(ctx, PARTS, survey_part, &job);
    if (ok)
        gather_findings(&job, answers);
    free(bounds);
    return ok;
}

void pc_survey_free(pc_survey *survey)
{
    free(survey->variables);
    free(survey->promise);
}
