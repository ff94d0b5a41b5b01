#include "pursuit/screen.h"

#include <float.h>

#include "core/threads.h"

enum { MOST_CANDIDATES = 24, TASK_ATOMS = WORD_PANEL_COLS };

bool pc_screen_pays(int64_t n, int64_t p, double signals, double steps)
{
    return n >= 24 && (double)p >= max_real(2 * SCREENED_BLOCK, 12 * steps) &&
           signals * (double)(n + 100) > 30 * (double)p;
}

/* Returns how far that moved the unit vector. Its pairs of words go `step` apart. */
static double round_to_pairs(const pc_rough_atoms *rough, const double *x, int16_t *rounded,
                             uint32_t *pairs, int64_t step)
{
    pc_rounding rounding;
    pc_kernel()->round_to_words(rough->n, WORD_NORM, &(pc_column){PAUCA_FLOAT64, x, 0, NULL},
                                rounded, &rounding);
    for (int64_t i = 0, count = rough->pairs; i < count; i++)
        memcpy(pairs + i * step, rounded + 2 * i, sizeof *pairs);
    return sqrt(rounding.lost) / WORD_NORM;
}

/* An odd number of cache lines. */
static int64_t row_step(const pc_rough_atoms *rough)
{
    return rough->width + 16;
}

typedef struct {
    pc_rough_atoms *rough;
    const pc_gram *gram;
    double *errors; /* by task */
} building;

static void round_atoms(void *arg, int64_t task, void *scratch)
{
    const building *b = arg;
    const pc_rough_atoms *rough = b->rough;
    int64_t p = rough->p;
    uint32_t *panel = rough->panels + task * TASK_ATOMS * rough->pairs;
    for (int64_t j = task * TASK_ATOMS; j < min_int((task + 1) * TASK_ATOMS, p); j++) {
        double error =
            round_to_pairs(rough, rough->atoms[j], scratch, panel + j % TASK_ATOMS, TASK_ATOMS);
        b->errors[task] = max_real(b->errors[task], error);
        const double *exact = pc_gram_row(b->gram, j);
        float *row = rough->gram + j * row_step(rough);
        for (int64_t k = 0; k < p; k++)
            row[k] = (float)exact[k];
        CLEAR(row + p, rough->width - p);
    }
}

bool pc_rough_atoms_init(pc_rough_atoms *rough, pauca_context *ctx, const void *const *atoms,
                         int64_t n, const pc_gram *gram)
{
    int64_t p = gram->count;
    int64_t tasks = divide_up(p, TASK_ATOMS);
    *rough =
        (pc_rough_atoms){n, p, round_up(n, WORD_PADDING) / 2, round_up(p, SCREENED_BLOCK), atoms};
    building b = {rough, gram, NULL};
    bool ok = NEW_ZEROS(ctx, rough->panels, rough->width * rough->pairs) &&
              NEW(ctx, rough->gram, p * row_step(rough)) && NEW_ZEROS(ctx, b.errors, tasks) &&
              pc_parallel_for(ctx, tasks, (double)(p * (n + p)),
                              (size_t)rough->pairs * sizeof(uint32_t), round_atoms, &b);
    for (int64_t k = 0; ok && k < tasks; k++)
        rough->error = max_real(rough->error, b.errors[k]);
    free(b.errors);
    return ok;
}

void pc_rough_atoms_free(pc_rough_atoms *rough)
{
    free(rough->panels);
    free(rough->gram);
}

bool pc_screen_init(pc_screen *screen, pauca_context *ctx, const pc_rough_atoms *atoms,
                    int64_t width, int64_t capacity)
{
    screen->atoms = atoms;
    return NEW(ctx, screen->rounded, 2 * atoms->pairs) &&
           NEW(ctx, screen->words, width * atoms->pairs) &&
           NEW(ctx, screen->sums, width * row_step(atoms)) && NEW(ctx, screen->errors, width) &&
           NEW(ctx, screen->room, 2 * atoms->width) && NEW(ctx, screen->coefficients, capacity) &&
           NEW(ctx, screen->rows, capacity);
}

void pc_screen_free(pc_screen *screen)
{
    free(screen->rounded);
    free(screen->words);
    free(screen->sums);
    free(screen->errors);
    free(screen->room);
    free(screen->coefficients);
    free((void *)screen->rows);
}

void pc_screen_signals(pc_screen *screen, const double *const *signals, int64_t count)
{
    const pc_rough_atoms *rough = screen->atoms;
    screen->signals = signals;
    for (int64_t t = 0; t < count; t++) {
        double error = round_to_pairs(rough, signals[t], screen->rounded, screen->words + t, count);
        screen->errors[t] = error + rough->error + error * rough->error;
    }
    CLEAR(screen->sums, count * row_step(rough));
    for (int64_t j = 0; j < rough->p; j += WORD_PANEL_COLS)
        pc_kernel()->cross_panel(rough->pairs, rough->panels + j * rough->pairs,
                                 &(pc_word_pairs){count, count, screen->words}, screen->sums + j,
                                 row_step(rough));
}

static void prefetch_bytes(const void *array, int64_t count)
{
    for (int64_t at = 0; at < count; at += 64)
        __builtin_prefetch((const char *)array + at, 0, 2);
}

/* What exact_correlation reads is seldom in the cache, so it should all be asked for at once. */
static void prefetch_candidate(const pc_pursuit *s, int64_t j)
{
    const pc_rough_atoms *rough = s->screen->atoms;
    for (int64_t i = 0; i < s->factor->count; i++)
        __builtin_prefetch(pc_gram_row(s->gram, j) + s->factor->members[i]);
    __builtin_prefetch(pc_gram_row(s->gram, j) + j);
    prefetch_bytes(rough->atoms[j], 8 * min_int(rough->n, 256));
}

static double exact_correlation(const pc_pursuit *s, int64_t j)
{
    const pc_screen *screen = s->screen;
    const double *row = pc_gram_row(s->gram, j);
    double c = pc_dot(screen->atoms->n, screen->atoms->atoms[j], screen->signals[screen->current]);
    for (int64_t i = 0; i < s->factor->count; i++)
        c -= row[s->factor->members[i]] * s->x[i];
    return c;
}

static int64_t give_up(pc_pursuit *s)
{
    const pc_rough_atoms *rough = s->screen->atoms;
    CLEAR(s->c, rough->p);
    pc_kernel()->cross(rough->n, &(pc_vectors){PAUCA_FLOAT64, rough->p, rough->atoms, NULL},
                       s->screen->signals + s->screen->current, 1, 1, s->c, 1, 0);
    for (int64_t i = 0; i < s->factor->count; i++)
        s->d[i] = -s->x[i];
    pc_gram_add(s->ctx, s->gram, (pc_positions){s->factor->count, s->factor->members}, s->d, s->c);
    s->screen = NULL;
    return -1;
}

int64_t pc_screen_strongest(pc_pursuit *s)
{
    pc_screen *screen = s->screen;
    const pc_rough_atoms *rough = screen->atoms;
    int64_t k = s->factor->count;
    double size = 1;
    for (int64_t i = 0; i < k; i++) {
        screen->rows[i] = rough->gram + s->factor->members[i] * row_step(rough);
        screen->coefficients[i] = (float)s->x[i];
        size += fabs(s->x[i]);
    }
    double error = screen->errors[screen->current] + FLT_EPSILON * (double)(k + 4) * size;
    if (!(error < 0.1))
        return give_up(s);
    pc_screening screening = {rough->width,
                              k,
                              screen->sums + screen->current * row_step(rough),
                              screen->rows,
                              screen->coefficients,
                              (float)(2 * error),
                              screen->room};
    int64_t candidates[MOST_CANDIDATES];
    int64_t count = pc_kernel()->near_strongest(&screening, MOST_CANDIDATES, candidates);
    if (count > MOST_CANDIDATES)
        return give_up(s);
    for (int64_t c = 0; c < count; c++) {
        if (candidates[c] >= rough->p || s->barred[candidates[c]] > 0)
            return give_up(s);
        prefetch_candidate(s, candidates[c]);
    }
    int64_t best = candidates[0];
    for (int64_t c = 0; c < count; c++) {
        int64_t j = candidates[c];
        s->c[j] = exact_correlation(s, j);
        best = fabs(s->c[j]) > fabs(s->c[best]) ? j : best;
    }
    if (k + 1 < s->limits.nonzeros)
        prefetch_bytes(rough->gram + best * row_step(rough), 4 * min_int(rough->p, 512));
    s->level = fabs(s->c[best]);
    return best;
}
