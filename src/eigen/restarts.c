/* The many starts of the automatic method. It explores from the survey's most promising variables,
 * and then shakes the best few points that it found.
 *
 * Work goes in rounds, to a number of lanes that depends on sizes alone. Each lane has its own
 * search and random numbers, so the answer is the same on any number of threads. */
#include "core/random.h"
#include "core/threads.h"
#include "eigen/solve.h"

enum { MOST_LANES = 8, ELITE = 8, FEW_RIVALS = 3, SORTED_SEEDS = 1024, LANE_BYTES = 320 << 20 };

/* A run is one start or one shake. Outside PCA, starts end in many more different places. A gain
 * buys runs up to GROWTH times as many as it took, and up to MOST_GROWTH times the least. */
enum { LEAST_VAST_RUNS = 8, LEAST_PCA_RUNS = 36, LEAST_RUNS = 64 };
enum { GROWTH = 4, MOST_GROWTH = 8, PATIENCE = 6 };

static const double REACH = 1.0 / 3; /* of the best value: a gap that a shake may close */
static const double CLOSE = 0.05;
static const double NOISE_WORK = 600; /* for each entry of a support's rows */
static const double NEAR_TIE = 3e-5;
/* The least to spend once a later start has made the best two: promise is then a poor guide. */
static const double RUGGED_WORK = 3e6;
static const double MOST_WORK = 1.2e9;
static const double SPARE_PASSES = 600; /* on top of that, or large data would get very few runs */

typedef struct {
    pc_search search;
    int64_t seed; /* the variable to start from, or -1 to shake `origin` */
    const pc_point *origin;
} lane;

typedef struct {
    const pc_pencil *pencil;
    const pc_survey *survey;
    pc_search *judge;
    int lane_count;
    lane lanes[MOST_LANES];
    pc_point elite[ELITE]; /* the best distinct points, best first */
    pc_ranked *seeds;
    int64_t seeds_used;
    uint8_t *is_covered; /* by variable: it is in a point already found, or close to a seed */
    int64_t rounds;
} team;

static bool start_afresh(pc_search *search, int64_t seed)
{
    pc_start_at(search, seed);
    if (search->is_like_pca) {
        bool is_small = search->limits.total <= LARGE_SUPPORT;
        if (!(is_small && pc_has_costly_rows(search) ? pc_tpm_once : pc_tpm_briefly)(search))
            return false;
    } else {
        pc_limits limits = search->limits;
        search->limits.total = min_int(limits.total, 2);
        bool ok = pc_grow(search);
        search->limits = limits;
        if (!ok)
            return false;
    }
    return pc_refit_search(search, (pc_walk){.screened = true});
}

/* Drops up to half the members at random, and refills the support without them. */
static bool shake(pc_search *search, const pc_point *origin)
{
    enum { MOST_DROPPED = 24 };
    pc_point *point = &search->point;
    pc_point_copy(point, origin);
    int64_t dropped[MOST_DROPPED];
    uint64_t most = (uint64_t)min_int(point->count / 2 + 1, MOST_DROPPED);
    int64_t count = min_int(1 + (int64_t)(next_random(&search->random) % most), point->count - 1);
    for (int64_t k = 0; k < count; k++) {
        int64_t position = (int64_t)(next_random(&search->random) % (uint64_t)point->count);
        dropped[k] = point->at[position];
        pc_drop(point, position);
    }
    pc_point barred = {.count = count, .at = dropped};
    return pc_polish_point(search, POLISH_QUICK) &&
           pc_refit_search(search, (pc_walk){PATIENCE, true, &barred});
}

static void run_lane(void *arg, int64_t index, void *scratch)
{
    (void)scratch;
    team *t = arg;
    lane *l = &t->lanes[index];
    if (l->seed >= 0)
        start_afresh(&l->search, l->seed);
    else
        shake(&l->search, l->origin);
}

static void admit(team *t, const pc_point *point)
{
    int place = 0;
    for (; place < ELITE && !pc_beats(t->pencil, point, &t->elite[place]); place++)
        if (!pc_beats(t->pencil, &t->elite[place], point))
            return;
    if (place == ELITE)
        return;
    pc_point last = t->elite[ELITE - 1];
    memmove(t->elite + place + 1, t->elite + place, (size_t)(ELITE - 1 - place) * sizeof last);
    t->elite[place] = last;
    pc_point_copy(&t->elite[place], point);
}

static double work_done(const team *t)
{
    double work = 0;
    for (int k = 0; k < t->lane_count; k++)
        work += t->lanes[k].search.work;
    return work;
}

/* No lane may take more than its share of what is left. */
static bool run_round(team *t, pc_search *reporter, double work_limit)
{
    double share = (work_limit - work_done(t)) / t->lane_count;
    for (int k = 0; k < t->lane_count; k++)
        t->lanes[k].search.work_limit = t->lanes[k].search.work + share;
    if (!pc_parallel_jobs(t->pencil->ctx, t->lane_count, run_lane, t))
        return false;
    t->rounds++;
    for (int k = 0; k < t->lane_count; k++) {
        const pc_point *point = &t->lanes[k].search.point;
        admit(t, point);
        for (int64_t j = 0; j < point->count; j++)
            t->is_covered[point->at[j]] = true;
    }
    return pc_report_step(reporter, t->elite[0].value);
}

/* Variables that are alike have the same promise and lead to the same place, so a seed stands for
 * its strongest partners too. */
static bool cover_partners(team *t, pc_search *search, int64_t seed)
{
    if (!search->is_like_pca)
        return true;
    if (!pc_rows_fetch(&search->rows, &seed, 1))
        return false;
    int64_t count = pc_rank(pc_row_of_a(&search->rows, seed), 0, t->pencil->n, !search->positive,
                            t->lanes[0].search.limits.total, search->ranked);
    for (int64_t k = 0; k < count; k++)
        t->is_covered[search->ranked[k].index] = true;
    return true;
}

/* Gives each lane the most promising variable that is not covered, while there is one; then any. */
static bool plan_starts(team *t, pc_search *search)
{
    for (int k = 0; k < t->lane_count; k++) {
        while (t->seeds_used < t->survey->rows && t->is_covered[t->seeds[t->seeds_used].index])
            t->seeds_used++;
        if (t->seeds_used == t->survey->rows) {
            t->lanes[k].seed = (int64_t)(next_random(&search->random) % (uint64_t)t->pencil->n);
            continue;
        }
        t->lanes[k].seed = t->seeds[t->seeds_used++].index;
        if (!cover_partners(t, search, t->lanes[k].seed))
            return false;
    }
    return true;
}

/* How many of the elite are within a share of the best value. */
static int count_within(const team *t, double share)
{
    int count = 1;
    while (count < ELITE && t->elite[count].count > 0 &&
           t->elite[0].value - t->elite[count].value <= share * fabs(t->elite[0].value))
        count++;
    return count;
}

static void plan_shakes(team *t)
{
    int rivals = count_within(t, REACH);
    for (int k = 0; k < t->lane_count; k++) {
        t->lanes[k].seed = -1;
        t->lanes[k].origin = &t->elite[k % rivals];
    }
}

static void begin_answer(team *t, const pc_answer *answer, const double *promise)
{
    const pc_survey *survey = t->survey;
    for (int64_t k = 0; k < survey->rows; k++)
        t->seeds[k] = (pc_ranked){promise[k], survey->variables[k]};
    int64_t sorted = min_int(survey->rows, SORTED_SEEDS);
    pc_select_best(t->seeds, survey->rows, sorted);
    pc_sort_ranked(t->seeds, sorted);
    t->seeds_used = 0;
    CLEAR(t->is_covered, t->pencil->n);
    for (int k = 0; k < ELITE; k++)
        t->elite[k].count = 0;
    admit(t, &answer->point);
    for (int k = 0; k < t->lane_count; k++)
        t->lanes[k].search.limits = answer->limits;
}

/* A rough pencil may put near ties in the wrong order. */
static bool choose_winner(team *t, pc_answer *answer)
{
    int ties = t->judge ? count_within(t, NEAR_TIE) : 1;
    double best = -INFINITY;
    pc_point_copy(&answer->point, &t->elite[0]);
    for (int k = 0; ties > 1 && k < ties; k++) {
        pc_point_copy(&t->judge->point, &t->elite[k]);
        if (!pc_polish_point(t->judge, POLISH_QUICK))
            return false;
        if (t->judge->point.value > best)
            pc_point_copy(&answer->point, &t->elite[k]);
        best = max_real(best, t->judge->point.value);
    }
    return true;
}

/* The least to spend on PCA of what looks like noise: many unrelated points nearly tie, far below
 * the bound. Only more starts help there. */
static double work_for_noise(const team *t, const pc_answer *answer)
{
    bool is_noise = count_within(t, CLOSE) == ELITE && answer->bound > 1.2 * t->elite[0].value;
    double entries = (double)(min_int(answer->limits.total, 40) * t->pencil->n);
    return is_noise ? NOISE_WORK * entries : 0;
}

/* Explores first, and then shakes and explores in turn. Where the starts of PCA end in only a
 * few good places, one round of shakes completes the search. */
static bool improve(team *t, pc_search *search, pc_answer *answer, double effort, double budget)
{
    double begun = work_done(t);
    int usual = answer->limits.total > MODEST_SUPPORT ? LEAST_VAST_RUNS : LEAST_PCA_RUNS;
    int64_t least = (int64_t)ceil(effort * (search->is_like_pca ? usual : LEAST_RUNS));
    int64_t wanted = least;
    double least_work = 0;
    for (int64_t runs = 0;
         work_done(t) - begun < budget && (runs < wanted || work_done(t) - begun < least_work);
         runs += t->lane_count) {
        bool is_last = search->is_like_pca && wanted == least && 3 * runs >= least &&
                       count_within(t, REACH) <= FEW_RIVALS;
        if (is_last || (2 * runs >= least && t->rounds % 2 == 1))
            plan_shakes(t);
        else if (!plan_starts(t, search))
            return false;
        double best = t->elite[0].value;
        double second = t->elite[1].count > 0 ? t->elite[1].value : best;
        if (!run_round(t, search, begun + budget))
            return false;
        if (runs > 0 && t->lanes[0].seed >= 0 && count_within(t, REACH) == ELITE &&
            t->elite[1].value > second)
            least_work = max_real(least_work, effort * RUGGED_WORK);
        if (search->is_like_pca)
            least_work = max_real(least_work, effort * work_for_noise(t, answer));
        if (t->elite[0].value > best + 1e-6 * fabs(best) && runs > 0)
            wanted = min_int(max_int(wanted, GROWTH * (runs + t->lane_count)), MOST_GROWTH * least);
        else if (is_last)
            break;
    }
    return choose_winner(t, answer);
}

/* Takes the point from one answer's limits to another's. */
static bool carry(pc_search *search, const pc_answer *from, pc_answer *to)
{
    if (to->optimal)
        return true;
    search->limits = to->limits;
    pc_point_copy(&search->point, &from->point);
    if (!pc_make_feasible(search) || !pc_refit_search(search, (pc_walk){.screened = true}))
        return false;
    pc_offer(search, to);
    return true;
}

/* The smaller limits, which are cheaper, share as many runs as the largest has. */
static bool sweep(team *t, pc_search *search, const pc_eig_request *request, pc_answers *answers)
{
    int64_t last = answers->count - 1;
    double budget = request->work_limit < INFINITY
                        ? request->work_limit / 2
                        : MOST_WORK + min_real(SPARE_PASSES * t->pencil->cost.pass, 2 * MOST_WORK);
    search->work_limit = search->work + budget / 2;
    for (int64_t k = last; k >= 0; k--) {
        double effort = k == last ? 1 : 1 / (double)last;
        if (k < last && !carry(search, &answers->at[k + 1], &answers->at[k]))
            return false;
        if (answers->at[k].optimal)
            continue;
        begin_answer(t, &answers->at[k], t->survey->promise + k * t->survey->rows);
        if (!improve(t, search, &answers->at[k], effort, effort * budget))
            return false;
    }
    for (int64_t k = 1; k <= last; k++)
        if (!carry(search, &answers->at[k - 1], &answers->at[k]))
            return false;
    return true;
}

/* More lanes serve more cores, but each costs a cache of rows. */
static int lanes_for(const pc_pencil *pencil, int64_t most)
{
    double rows = (double)(1 + pencil->has_c) * (double)pencil->n;
    double bytes = sizeof(double) * (rows * (double)(most + 32) + 4 * (double)(most * most));
    int wanted = rows * (double)most > 2e5 ? MOST_LANES : MOST_LANES / 2;
    return (int)max_real(1, min_real(wanted, LANE_BYTES / bytes));
}

bool pc_restart(pc_search *search, pc_search *judge, const pc_eig_request *request,
                const pc_survey *survey, pc_answers *answers)
{
    const pc_pencil *pencil = search->pencil;
    int64_t most = answers->at[answers->count - 1].limits.total;
    team t = {
        .pencil = pencil, .survey = survey, .judge = judge, .lane_count = lanes_for(pencil, most)};
    bool ok = NEW(search->ctx, t.seeds, survey->rows) && NEW(search->ctx, t.is_covered, pencil->n);
    for (int k = 0; ok && k < ELITE; k++)
        ok = pc_point_init(&t.elite[k], search->ctx, most);
    for (int k = 0; ok && k < t.lane_count; k++) {
        ok = pc_search_init(&t.lanes[k].search, pencil, search->positive, most);
        t.lanes[k].search.random = next_random(&search->random);
    }
    ok = ok && sweep(&t, search, request, answers);
    search->work += work_done(&t);
    for (int k = 0; k < t.lane_count; k++)
        pc_search_free(&t.lanes[k].search);
    for (int k = 0; k < ELITE; k++)
        pc_point_free(&t.elite[k]);
    free(t.seeds);
    free(t.is_covered);
    return ok;
}
