/* Convolutional coding by coordinate descent on a working set, tile by tile.
 *
 * A step costs what its filter's taps do, however large the grid is. Regions that have converged
 * are left alone, and nothing of the size of x is ever stored. */
#include "core/threads.h"
#include "splitting/coding.h"

/* Two patches must fit in the shared memory of any CUDA device. */
enum { MOST_DEVICE_PATCH = 3600, MOST_PATCH = 1 << 24, MOST_PASSES = 1000 };

enum { TILE_POINTS = 64 };

/* A column joins the working set once its correlation is this close to the penalty. */
static const double NEARLY = 0.99;

/* The share of its error that a round leaves. */
static const double ROUND_GAIN = 0.12;

/* Tiles of about TILE_POINTS, or wider if the filters are. Around a circle their number is even. */
static void lay_tiles(pc_tiling *t)
{
    const pc_stencil *s = &t->stencil;
    int dims = 1 + (s->shape.along[0] > 1) + (s->shape.along[1] > 1);
    int64_t side = lround(pow(TILE_POINTS, 1.0 / dims));
    for (int axis = 0; axis < AXES; axis++) {
        int64_t points = s->shape.along[axis];
        int64_t reach = s->taps.along[axis] - 1;
        int64_t count = max_int(points / max_int(side, reach), 1);
        if (s->wraps && reach > 0)
            count = max_int(count - count % 2, 2);
        t->tiles.along[axis] = count;
        t->patch.along[axis] = divide_up(points, count) + (axis == AXES - 1 ? s->width - 1 : reach);
    }
}

const char *pc_descent_obstacle(const pc_convolution *A, bool on_device)
{
    pc_tiling t = {.stencil = A->stencil};
    for (int axis = 0; axis < AXES; axis++)
        if (t.stencil.wraps && 2 * (t.stencil.taps.along[axis] - 1) > t.stencil.shape.along[axis])
            return "circular filters that span more than half the signal";
    lay_tiles(&t);
    return pc_volume(t.patch) > (on_device ? MOST_DEVICE_PATCH : MOST_PATCH) ? "filters this large"
                                                                             : NULL;
}

typedef struct {
    pc_backend *backend;
    pc_bank bank;
    const double *b;
    pc_tiling tiling;
    int64_t count;        /* of tiles */
    int64_t *starts;      /* on the host */
    int64_t *next_starts; /* in the back end */
    pc_entry *next_entries;
    int64_t room, next_room;
    uint8_t *due;               /* on the host */
    double *strongest;          /* as pc_certify_residual leaves it */
    double pushes, pushed_from; /* since the last restart; the objective before the last */
} descent;

static bool descent_init(descent *d, const pc_coding *coding)
{
    pc_bank *bank = &d->bank;
    pc_backend *backend = d->backend = coding->backend;
    if (!pc_bank_init(bank, backend, &coding->A, coding->scale, pc_has_small_filters(&coding->A)))
        return false;
    d->b = backend->is_device ? pc_vector(backend, bank->linear.rows, coding->b) : coding->b;
    pc_tiling *t = &d->tiling;
    *t = (pc_tiling){.stencil = bank->stencil,
                     .mask = bank->mask,
                     .positive = coding->positive,
                     .penalty = coding->level};
    lay_tiles(t);
    d->count = pc_volume(t->tiles);
    t->inverses = pc_vector(backend, t->stencil.filter_count, coding->inverses);
    t->residual = pc_vector(backend, bank->linear.rows, coding->b);
    t->starts = pc_backend_array(backend, d->count + 1, sizeof *t->starts, NULL);
    t->entries = pc_backend_array(backend, 1, sizeof *t->entries, NULL);
    t->due = pc_backend_array(backend, d->count, 1, NULL);
    t->sizes = pc_vector(backend, d->count, NULL);
    d->next_starts = pc_backend_array(backend, d->count + 1, sizeof *t->starts, NULL);
    d->strongest = pc_vector(backend, 2 * (bank->linear.rows + SUMS), NULL);
    return pc_backend_ok(backend) && NEW_ZEROS(backend->ctx, d->starts, d->count + 1) &&
           NEW(backend->ctx, d->due, d->count);
}

static double size_of_x(const descent *d)
{
    double sums[SUMS] = {0};
    PC_RUN(d->backend, map,
           &(pc_map){MAP_SUMMARISE, d->count, 1, .in = {d->tiling.sizes}, .sums = d->strongest});
    pc_copy(d->backend, sums, d->strongest, SUMS);
    return sums[SUM_SIZE];
}

static void renew(descent *d, double least_pull)
{
    pc_backend *backend = d->backend;
    pc_tiling *t = &d->tiling;
    size_t bytes = (size_t)(d->count + 1) * sizeof *d->starts;
    pc_renewal renewal = {d->strongest, d->strongest + pc_volume(t->stencil.shape), least_pull,
                          d->next_starts, NULL};
    PC_RUN(backend, renew, t, &renewal);
    PC_RUN(backend, copy, d->starts, d->next_starts, bytes);
    int64_t total = 0;
    for (int64_t k = 0; k < d->count; k++) {
        int64_t entries = d->starts[k];
        d->starts[k] = total;
        d->due[k] = entries > 0;
        total += entries;
    }
    d->starts[d->count] = total;
    if (total >= d->next_room) {
        pc_backend_release(backend, d->next_entries);
        d->next_room = total + total / 8 + 1;
        d->next_entries = pc_backend_array(backend, d->next_room, sizeof(pc_entry), NULL);
    }
    renewal.entries = d->next_entries;
    PC_RUN(backend, copy, d->next_starts, d->starts, bytes);
    PC_RUN(backend, copy, t->due, d->due, (size_t)d->count);
    PC_RUN(backend, renew, t, &renewal);

    descent old = *d;
    t->starts = old.next_starts;
    t->entries = old.next_entries;
    d->room = old.next_room;
    d->next_starts = old.tiling.starts;
    d->next_entries = old.tiling.entries;
    d->next_room = old.room;
}

static double objective_of(const descent *d)
{
    double sums[SUMS] = {0};
    PC_RUN(d->backend, map,
           &(pc_map){MAP_SUMMARISE, pc_volume(d->tiling.stencil.shape), 1,
                     .in = {d->tiling.residual}, .sums = d->strongest});
    pc_copy(d->backend, sums, d->strongest, SUMS);
    return 0.5 * sums[SUM_SQUARES] + d->tiling.penalty * size_of_x(d);
}

static void visit_tiles(descent *d)
{
    for (int colour = 0; colour < COLOURS; colour++)
        if (pc_volume(pc_tiles_of_colour(&d->tiling, colour)) > 0)
            PC_RUN(d->backend, descend, &d->tiling, colour);
}

/* A few passes remove all but the slow errors, which lie along nearly dependent columns. Nesterov's
 * momentum, restarted where the objective rises, takes the root of the passes that those need. */
static void push(descent *d)
{
    double objective = objective_of(d);
    d->pushes = objective > d->pushed_from ? 0 : d->pushes;
    d->pushed_from = objective;
    d->tiling.momentum = min_real(d->pushes / (d->pushes + 2), 0.98);
    d->pushes++;
    d->tiling.pushing = true;
    visit_tiles(d);
    d->tiling.pushing = false;
}

/* Until every tile rests. Returns the number of passes. */
static int64_t settle(descent *d, int64_t most)
{
    int64_t between_looks = d->backend->is_device ? 8 : 1;
    int64_t between_pushes = d->backend->is_device ? 8 : 3; /* a push waits for the device too */
    int64_t passes = 0;
    d->pushes = 0;
    while (passes < most && pc_alive(d->backend->ctx)) {
        if (passes > 0 && passes % between_pushes == 0 && passes + between_pushes <= most)
            push(d);
        visit_tiles(d);
        if (++passes % between_looks > 0)
            continue;
        PC_RUN(d->backend, copy, d->due, d->tiling.due, (size_t)d->count);
        if (!memchr(d->due, 1, (size_t)d->count))
            break;
    }
    return passes;
}

typedef struct {
    const descent *d;
    const pc_entry *entries;
    double unit;
    double *x;
} output_job;

enum { TASK_TILES = 64, TASK_ZEROS = 1 << 18 };

static void clear_output(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const output_job *job = arg;
    const pc_stencil *s = &job->d->tiling.stencil;
    int64_t first = task * TASK_ZEROS;
    CLEAR(job->x + first, min_int(TASK_ZEROS, s->filter_count * pc_volume(s->shape) - first));
}

static void write_tiles(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const output_job *job = arg;
    const descent *d = job->d;
    int64_t points = pc_volume(d->tiling.stencil.shape);
    for (int64_t k = task * TASK_TILES; k < min_int((task + 1) * TASK_TILES, d->count); k++) {
        pc_tile tile = pc_tile_at(&d->tiling, k);
        for (const pc_entry *e = job->entries + d->starts[k]; e < job->entries + d->starts[k + 1];
             e++)
            job->x[e->filter * points + pc_tile_point(&d->tiling, &tile, e->at)] = e->x * job->unit;
    }
}

static void write_output(const descent *d, double unit, double *x)
{
    pauca_context *ctx = d->backend->ctx;
    int64_t total = d->starts[d->count];
    int64_t length = d->tiling.stencil.filter_count * pc_volume(d->tiling.stencil.shape);
    pc_entry *entries = NULL;
    if (!pc_backend_ok(d->backend) || !NEW(ctx, entries, total))
        return;
    PC_RUN(d->backend, copy, entries, d->tiling.entries, (size_t)total * sizeof *entries);
    output_job job = {d, entries, unit, x};
    if (pc_parallel_for(ctx, divide_up(length, TASK_ZEROS), (double)length, 0, clear_output, &job))
        pc_parallel_for(ctx, divide_up(d->count, TASK_TILES), 20 * (double)total, 0, write_tiles,
                        &job);
    free(entries);
}

/* Descent crawls on the smooth errors of a dense code, which ADMM removes at once. That shows where
 * it has proved little, though its passes are costly or take a large `share` of all columns. With
 * long filters they may be far too costly anyway. The costs are in the rival's iterations. */
static bool is_outdone(double share, double pass_cost, double spent, double relative_gap,
                       double tol)
{
    return (pass_cost > 0.25 && spent > 4 && relative_gap > 0.99) ||
           (share > 0.3 && spent > 20 && relative_gap > 0.5) ||
           (pass_cost > 2 && spent > 20 && relative_gap > 30 * tol);
}

pc_descent_outcome pc_code_by_descent(pc_coding *coding, double rival_cost)
{
    descent d = {0};
    pauca_context *ctx = coding->backend->ctx;
    pc_stopping rule = coding->stopping;
    pc_watch *watch = &coding->watch;
    pc_descent_outcome outcome = DESCENT_ENDED;
    double caution = 0.5;
    double spent = 0;
    /* Where sweeps are cheap beside steps, it pays to take the strongest columns first. */
    const pc_stencil *stencil = &coding->A.stencil;
    double crowd_cost = 0.03 * (double)pc_volume(stencil->shape) * pc_step_cost(stencil);
    double choosiness = crowd_cost > 2 * pc_convolution_cost(&coding->A) ? 0.3 : 0;
    bool ok = descent_init(&d, coding);
    for (int64_t passes = 0; ok;) {
        double since = pc_now();
        double pull = 0;
        double gap_before = passes ? watch->certificate.gap : INFINITY;
        pc_certificate c = pc_certify_residual(coding, &d.bank, d.b, d.tiling.residual,
                                               size_of_x(&d), 1, d.strongest, &pull);
        bool done = pc_should_stop(watch, rule, passes, c);
        since = pc_charge(ctx, PHASE_SWEEP, since);
        if (!pc_show_progress(ctx, watch) || done)
            break;
        /* The gap is about as large, relatively, as the worst violation. A round need not remove
         * all of that, since it will bring new columns in. */
        double error = max_real(pull / coding->level - 1, c.gap / c.objective);
        if (ROUND_GAIN * error < caution * rule.tol && c.gap > 0.5 * gap_before)
            caution *= 0.5;
        d.tiling.patience = max_real(
            coding->level * max_real(ROUND_GAIN * error, caution * rule.tol), 0.1 * c.floor);
        renew(&d, max_real(NEARLY * coding->level, choosiness * pull));
        since = pc_charge(ctx, PHASE_SELECT, since);
        int64_t left = pc_iteration_limit(rule) - passes;
        double pass_cost = (double)d.starts[d.count] * pc_step_cost(&d.tiling.stencil) / rival_cost;
        double share = (double)d.starts[d.count] / (double)d.bank.linear.cols;
        if (left > 2 * passes &&
            is_outdone(share, pass_cost, spent, c.gap / c.objective, rule.tol)) {
            outcome = DESCENT_GAVE_WAY;
            break;
        }
        int64_t taken = settle(&d, min_int(min_int(MOST_PASSES, max_int(passes, 32)), left));
        passes += taken;
        spent += (double)taken * pass_cost;
        pc_charge(ctx, PHASE_DESCENT, since);
        ok = pc_backend_ok(d.backend);
    }
    if (ok && outcome == DESCENT_ENDED)
        write_output(&d, coding->unit, coding->x);
    free(d.starts);
    free(d.due);
    return pc_backend_ok(coding->backend) ? outcome : DESCENT_FAILED;
}
