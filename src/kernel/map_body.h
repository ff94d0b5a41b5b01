/* The arithmetic of map.h, on whatever `vec` the including file defines: a vector register, or one
 * double on a device. It also supplies INLINE, splat, lesser, greater, choose, square_root, and
 * load_part and store_part, which touch only the first `lanes` elements and read zeros after. */
#ifndef PAUCA_KERNEL_MAP_BODY_H
#define PAUCA_KERNEL_MAP_BODY_H

#include "kernel/map.h"

typedef struct {
    const pc_map *map;
    int64_t start, i, lanes; /* of the signal; within it */
    double each, level;
} place;

INLINE place place_in(const pc_map *map, int64_t signal)
{
    place at = {map,
                signal * map->length,
                0,
                0,
                map->each ? map->each[signal] : 0,
                map->level ? map->level[signal] : 0};
    return at;
}

INLINE vec input(place at, int k, double otherwise)
{
    const double *in = at.map->in[k];
    return in ? load_part(in + (at.map->common[k] ? 0 : at.start) + at.i, at.lanes)
              : splat(otherwise);
}

INLINE vec current(place at, const double *output)
{
    return load_part(output + at.start + at.i, at.lanes);
}

INLINE void update(place at, double *output, vec value)
{
    store_part(output + at.start + at.i, value, at.lanes);
}

INLINE vec pull(vec g, bool positive)
{
    return greater(g, positive ? splat(0) : -g);
}

INLINE void combine_at(place at, vec *sums)
{
    vec sum = splat(0);
    UNROLLED for (int k = 0; k < 4; k++) sum +=
        (at.map->s[k] + at.each * at.map->t[k]) * input(at, k, 0);
    if (at.map->out)
        update(at, at.map->out, sum);
    sums[SUM_SQUARES] += sum * sum;
}

INLINE void summarise_at(place at, vec *sums)
{
    vec a = input(at, 0, 0);
    sums[SUM_SQUARES] += a * a;
    sums[SUM_PRODUCT] += a * input(at, 1, 0);
    sums[SUM_SIZE] += pull(a, false);
    sums[SUM_LARGEST] = greater(sums[SUM_LARGEST], pull(a, false));
}

INLINE void proximal_at(place at, vec *sums)
{
    const pc_map *map = at.map;
    double step = map->s[0];
    vec g = input(at, 0, 0);
    vec before = current(at, map->out);
    vec from = map->each ? before + at.each * current(at, map->aux) : before;
    vec v = from + step * (map->dual ? g + map->s[1] * (g - current(at, map->dual)) : g);
    vec bound = step * at.level * input(at, 1, 1);
    vec x = v - lesser(map->positive ? v : greater(v, -bound), bound);
    if (map->in[2])
        x = x / (1 + step * input(at, 2, 0));
    vec change = x - before;
    update(at, map->out, x);
    if (map->aux)
        update(at, map->aux, change);
    if (map->dual) {
        vec z = (v - x) * (1 / step);
        vec moved = z - current(at, map->dual);
        update(at, map->dual, z);
        sums[SUM_DUAL] += moved * moved;
    }
    sums[SUM_SQUARES] += change * change;
    sums[SUM_REVERSAL] += (from - x) * change;
}

INLINE void momentum_at(place at)
{
    vec t = choose(input(at, 0, 0) > 0, splat(1), current(at, at.map->out));
    vec next = 0.5 * (1 + square_root(1 + 4 * t * t));
    update(at, at.map->out, next);
    update(at, at.map->aux, (t - 1) / next);
}

INLINE void certify_at(place at, vec *sums)
{
    const vec tiny = splat(1e-200);
    vec g = input(at, 0, 0);
    vec x = input(at, 3, 0);
    vec l1 = at.level * input(at, 1, 1);
    vec l2 = input(at, 2, 0);
    vec known = pull(g, at.map->positive) - at.map->s[0];
    sums[SUM_PENALTY] += l1 * pull(x, false) + 0.5 * l2 * x * x;
    sums[SUM_PRODUCT] += g * x;
    sums[SUM_SIZE] += pull(x, false);
    sums[SUM_LARGEST] = greater(sums[SUM_LARGEST], known / greater(l1, tiny));
    if (at.map->in[2]) {
        vec excess = greater(known - l1, splat(0));
        sums[SUM_CONJUGATE] += 0.5 * excess * excess / greater(l2, tiny);
    }
}

INLINE void strongest_at(place at)
{
    vec strength = pull(input(at, 0, 0), at.map->positive);
    vec best = current(at, at.map->out);
    update(at, at.map->aux, choose(strength > best, splat(at.map->s[0]), current(at, at.map->aux)));
    update(at, at.map->out, greater(strength, best));
}

INLINE void map_at(pc_map_kind kind, place at, vec *sums)
{
    switch (kind) {
    case MAP_COMBINE:
        combine_at(at, sums);
        break;
    case MAP_MULTIPLY:
        update(at, at.map->out, input(at, 0, 1) * input(at, 1, 1));
        break;
    case MAP_SUMMARISE:
        summarise_at(at, sums);
        break;
    case MAP_PROXIMAL:
        proximal_at(at, sums);
        break;
    case MAP_MOMENTUM:
        momentum_at(at);
        break;
    case MAP_CERTIFY:
        certify_at(at, sums);
        break;
    case MAP_STRONGEST:
        strongest_at(at);
        break;
    }
}

/* Calls a macro with each kind, so that each gets a loop of its own. */
#define FOR_EACH_MAP_KIND(action)                                                                  \
    action(MAP_COMBINE) action(MAP_MULTIPLY) action(MAP_SUMMARISE) action(MAP_PROXIMAL)            \
        action(MAP_MOMENTUM) action(MAP_CERTIFY) action(MAP_STRONGEST)

#endif
