/* Coordinate descent on one tile, by a team: one processor thread, or the lanes of a warp, which
 * all run this code. The including file supplies INLINE, the type `team`, and
 *
 *     TEAM_SIZE, member(team), meet(), which makes the team's writes visible to it,
 *     footprint_dot(team, h, r), footprint_norm(team, h, seen), footprint_add(team, a, h, seen, r).
 *
 * Those work on the part of a patch that a filter h covers. A NULL `seen` stands for ones. */
#ifndef PAUCA_KERNEL_TILE_BODY_H
#define PAUCA_KERNEL_TILE_BODY_H

#include <math.h>

#include "kernel/tiling.h"

/* Any value below 2 descends. */
#define RELAXATION 1.3

/* Most of the error soon lies in a few coefficients whose columns are nearly parallel. After a
 * pass over all, those with this share of the worst unrest get more passes of their own. */
#define HOT_SHARE 0.3
enum { HOT_PASSES = 4 };

/* What the tile's coefficients touch: `reach` points from `corner`. */
typedef struct {
    pc_extent corner, reach;
    bool inside; /* the grid */
} window;

INLINE window window_of(const pc_tiling *tiling, int64_t index)
{
    const pc_stencil *stencil = &tiling->stencil;
    pc_tile tile = pc_tile_at(tiling, index);
    window w = {tile.corner, tile.shape, true};
    for (int axis = 0; axis < AXES; axis++) {
        w.corner.along[axis] -= stencil->origin.along[axis];
        w.reach.along[axis] += stencil->taps.along[axis] - 1;
        w.inside &= w.corner.along[axis] >= 0 &&
                    w.corner.along[axis] + w.reach.along[axis] <= stencil->shape.along[axis];
    }
    return w;
}

typedef enum { FETCH, FETCH_ONES, RETURN } transfer;

/* Between a patch and the grid. FETCH_ONES reads the grid as if it held ones. */
INLINE void move_patch(team crew, const pc_tiling *tiling, const window *w, transfer way,
                       double *grid, double *patch)
{
    const pc_stencil *stencil = &tiling->stencil;
    const int64_t *shape = stencil->shape.along;
    const int64_t *corner = w->corner.along;
    for (int64_t z = 0; z < w->reach.along[0]; z++) {
        for (int64_t y = 0; y < w->reach.along[1]; y++) {
            int64_t plane = pc_wrapped(stencil, 0, corner[0] + z);
            int64_t line = pc_wrapped(stencil, 1, corner[1] + y);
            int64_t start = (plane * shape[1] + line) * shape[2];
            double *row = patch + (z * tiling->patch.along[1] + y) * tiling->patch.along[2];
            if (w->inside && way != FETCH_ONES) {
                double *there = grid + start + corner[2];
                copy_run(crew, way == FETCH ? row : there, way == FETCH ? there : row,
                         w->reach.along[2]);
                continue;
            }
            for (int64_t x = member(crew); x < w->reach.along[2]; x += TEAM_SIZE) {
                int64_t column = pc_wrapped(stencil, 2, corner[2] + x);
                bool present = plane >= 0 && line >= 0 && column >= 0;
                if (way != RETURN)
                    row[x] = !present ? 0 : (way == FETCH ? grid[start + column] : 1);
                else if (present)
                    grid[start + column] = row[x];
            }
        }
    }
}

INLINE double shrink(double v, double bound, bool positive)
{
    double least = positive ? -INFINITY : -bound;
    double kept = v > least ? v : least;
    return v - (kept < bound ? kept : bound);
}

/* Returns the worst unrest among the entries whose last was at least `least`. */
INLINE double sweep_entries(team crew, const pc_tiling *tiling, pc_entry *entries, int64_t count,
                            double least, double *patch, const double *seen)
{
    double worst = 0;
    for (int64_t k = 0; k < count; k++) {
        pc_entry e = entries[k];
        if (e.unrest < least)
            continue;
        const double *h = tiling->stencil.filters + e.filter * pc_filter_step(&tiling->stencil);
        const double *weights = seen ? seen + e.at : NULL;
        if (e.inverse < 0) {
            double squares = weights ? footprint_norm(crew, h, weights) : 0;
            e.inverse = weights ? (squares > 0 ? 1 / squares : 0) : tiling->inverses[e.filter];
        }
        double step = RELAXATION * e.inverse;
        double g = footprint_dot(crew, h, patch + e.at);
        double x = shrink(e.x + step * g, step * tiling->penalty, tiling->positive);
        double unrest = 0;
        if (x != e.x) {
            footprint_add(crew, e.x - x, h, weights, patch + e.at);
            unrest = fabs(x - e.x) / step;
        }
        worst = unrest > worst ? unrest : worst;
        entries[k].x = x;
        entries[k].inverse = e.inverse;
        entries[k].unrest = least == 0 ? unrest : e.unrest;
        meet();
    }
    return worst;
}

/* Returns whether they were restless. */
INLINE bool descend_entries(team crew, const pc_tiling *tiling, pc_entry *entries, int64_t count,
                            double *patch, const double *seen)
{
    double worst = 0;
    for (int pass = 0; pass <= HOT_PASSES; pass++) {
        double left = sweep_entries(crew, tiling, entries, count, HOT_SHARE * worst, patch, seen);
        worst = pass == 0 ? left : worst;
        if (left <= tiling->patience)
            break;
    }
    return worst > tiling->patience;
}

/* Where a push takes an entry. It stops at zero. */
INLINE double pushed(const pc_tiling *tiling, pc_entry e)
{
    double x = e.x + tiling->momentum * (e.x - e.before);
    return x * e.x > 0 ? x : 0;
}

/* Whether a push would move a correlation by enough to matter. If not, the entries lose their
 * momentum. */
INLINE bool is_worth_pushing(team crew, const pc_tiling *tiling, pc_entry *entries, int64_t count)
{
    (void)crew;
    for (int64_t k = 0; k < count; k++)
        if (fabs(pushed(tiling, entries[k]) - entries[k].x) >
            tiling->patience * fabs(entries[k].inverse))
            return true;
    meet();
    for (int64_t k = member(crew); k < count; k += TEAM_SIZE)
        entries[k].before = entries[k].x;
    return false;
}

INLINE void push_entries(team crew, const pc_tiling *tiling, pc_entry *entries, int64_t count,
                         double *patch, const double *seen)
{
    for (int64_t k = 0; k < count; k++) {
        pc_entry e = entries[k];
        double x = pushed(tiling, e);
        if (x != e.x)
            footprint_add(crew, e.x - x,
                          tiling->stencil.filters + e.filter * pc_filter_step(&tiling->stencil),
                          seen ? seen + e.at : NULL, patch + e.at);
        meet();
        entries[k].before = e.x;
        entries[k].x = x;
    }
    meet();
}

/* `room` holds two patches, which are zero or finite. Returns whether the tile is still restless.
 */
INLINE bool visit_tile(team crew, const pc_tiling *tiling, int64_t index, double *room)
{
    pc_entry *entries = tiling->entries + tiling->starts[index];
    int64_t count = tiling->starts[index + 1] - tiling->starts[index];
    if (count == 0 || (tiling->pushing && !is_worth_pushing(crew, tiling, entries, count)))
        return false;
    window w = window_of(tiling, index);
    double *seen = NULL;
    move_patch(crew, tiling, &w, FETCH, tiling->residual, room);
    if (tiling->mask || !(w.inside || tiling->stencil.wraps)) {
        seen = room + pc_volume(tiling->patch);
        move_patch(crew, tiling, &w, tiling->mask ? FETCH : FETCH_ONES, (double *)tiling->mask,
                   seen);
    }
    meet();
    bool restless = true;
    if (tiling->pushing)
        push_entries(crew, tiling, entries, count, room, seen);
    else if (seen) /* the plain case gets a loop of its own */
        restless = descend_entries(crew, tiling, entries, count, room, seen);
    else
        restless = descend_entries(crew, tiling, entries, count, room, NULL);
    move_patch(crew, tiling, &w, RETURN, tiling->residual, room);
    double size = 0;
    for (int64_t k = member(crew); k < count; k += TEAM_SIZE)
        size += fabs(entries[k].x);
    tiling->sizes[index] = team_sum(size);
    return restless;
}

#endif
