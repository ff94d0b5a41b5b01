/* A working set of convolutional coefficients, kept by tile of the grid.
 *
 * A tile's coefficients touch only its patch of the residual. Tiles are at least as wide as the
 * filters reach, and coloured by the parity of their place, so those of one colour can be solved at
 * the same time and in any order. */
#ifndef PAUCA_KERNEL_TILING_H
#define PAUCA_KERNEL_TILING_H

#include "kernel/grid.h"

typedef struct {
    int32_t filter;
    int32_t at;     /* its point, as an offset in the patch */
    double x;       /* the coefficient */
    double before;  /* its value just before the last push */
    double inverse; /* of its column's squared norm; below 0 until that is known */
    double unrest;  /* how far from optimal its correlation last was */
} pc_entry;

enum { COLOURS = 1 << AXES };

typedef struct {
    pc_stencil stencil;
    pc_extent tiles, patch; /* how many; the room for the largest patch */
    const double *mask;     /* NULL, or 0 and 1 */
    const double *inverses; /* of the filters' squared norms */
    bool positive;
    double penalty,
        patience;    /* a tile rests when no correlation is further than this from optimal */
    bool pushing;    /* a visit extrapolates, in place of descending */
    double momentum; /* the share of the move since the last push that a push repeats */

    double *residual;
    int64_t *starts; /* of each tile's entries */
    pc_entry *entries;
    uint8_t *due;  /* by tile */
    double *sizes; /* by tile: the l1 norm of its coefficients */
} pc_tiling;

/* Of one entry's turn in a pass. */
SHARED double pc_step_cost(const pc_stencil *stencil)
{
    return 20 + 0.3 * (double)pc_volume(stencil->taps);
}

typedef struct {
    pc_extent place, corner, shape;
} pc_tile;

SHARED pc_tile pc_tile_at(const pc_tiling *tiling, int64_t index)
{
    pc_tile tile;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        int64_t count = tiling->tiles.along[axis];
        int64_t points = tiling->stencil.shape.along[axis];
        int64_t place = count > 1 ? index % count : 0;
        tile.place.along[axis] = place;
        tile.corner.along[axis] = count > 1 ? place * points / count : 0;
        tile.shape.along[axis] =
            count > 1 ? (place + 1) * points / count - tile.corner.along[axis] : points;
        index = count > 1 ? index / count : index;
    }
    return tile;
}

/* How many tiles have the colour, along each axis. Tile k along one lies at 2 k + its parity. */
SHARED pc_extent pc_tiles_of_colour(const pc_tiling *tiling, int colour)
{
    pc_extent counts;
    for (int axis = 0; axis < AXES; axis++)
        counts.along[axis] = (tiling->tiles.along[axis] + 1 - (colour >> axis & 1)) / 2;
    return counts;
}

SHARED int64_t pc_coloured_tile(const pc_tiling *tiling, int colour, int64_t z, int64_t y,
                                int64_t x)
{
    const int64_t *tiles = tiling->tiles.along;
    return ((2 * z + (colour & 1)) * tiles[1] + 2 * y + (colour >> 1 & 1)) * tiles[2] + 2 * x +
           (colour >> 2 & 1);
}

/* The grid's point for an offset in the tile's patch. */
SHARED int64_t pc_tile_point(const pc_tiling *tiling, const pc_tile *tile, int64_t at)
{
    const int64_t *corner = tile->corner.along;
    const int64_t *shape = tiling->stencil.shape.along;
    return (corner[0] * shape[1] + corner[1]) * shape[2] + corner[2] +
           pc_offset_in(tiling->stencil.shape, tiling->patch, at);
}

/* Makes the tile due, and those whose patches meet its own. */
SHARED void pc_wake_around(const pc_tiling *tiling, int64_t index)
{
    const int64_t *tiles = tiling->tiles.along;
    pc_tile tile = pc_tile_at(tiling, index);
    int64_t near[AXES][3];
    int counts[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        int64_t place = tile.place.along[axis];
        bool reaches = tiling->stencil.taps.along[axis] > 1;
        counts[axis] = 0;
        near[axis][counts[axis]++] = place;
        if (reaches && (place > 0 || tiling->stencil.wraps))
            near[axis][counts[axis]++] = (place > 0 ? place : tiles[axis]) - 1;
        if (reaches && (place + 1 < tiles[axis] || tiling->stencil.wraps))
            near[axis][counts[axis]++] = place + 1 < tiles[axis] ? place + 1 : 0;
    }
    for (int z = 0; z < counts[0]; z++)
        for (int y = 0; y < counts[1]; y++)
            for (int x = 0; x < counts[2]; x++)
                tiling->due[(near[0][z] * tiles[1] + near[1][y]) * tiles[2] + near[2][x]] = 1;
}

/* The next working set: the non-zeros, and at each point the filter that pulls hardest, if it pulls
 * harder than `least`. With NULL entries, starts[tile] receives the tile's count instead. */
typedef struct {
    const double *strength, *filter; /* by point */
    double least;
    int64_t *starts;
    pc_entry *entries;
} pc_renewal;

/* Shifts of a smooth filter are nearly parallel, so a slope of its pull would bring in a crowd of
 * columns that the one at the top will satisfy. */
SHARED bool pc_is_overshadowed(const pc_tiling *tiling, const pc_renewal *renewal, int64_t point)
{
    int64_t points = pc_volume(tiling->stencil.shape);
    bool overshadowed = false;
    for (int64_t axis = AXES - 1, step = 1; step < points;
         step *= tiling->stencil.shape.along[axis--])
        for (int64_t near = point - step; near <= point + step; near += 2 * step)
            overshadowed |= near >= 0 && near < points &&
                            renewal->filter[near] == renewal->filter[point] &&
                            renewal->strength[near] > renewal->strength[point];
    return overshadowed;
}

SHARED void pc_renew_tile(const pc_tiling *tiling, const pc_renewal *renewal, int64_t index)
{
    pc_tile tile = pc_tile_at(tiling, index);
    const pc_entry *old = tiling->entries + tiling->starts[index];
    const pc_entry *end = tiling->entries + tiling->starts[index + 1];
    pc_entry *out = renewal->entries ? renewal->entries + renewal->starts[index] : NULL;
    int64_t count = 0;
    for (int64_t first = 0; first < pc_volume(tile.shape); first += tile.shape.along[2]) {
        int32_t at = (int32_t)pc_offset_in(tiling->patch, tile.shape, first);
        int64_t point = pc_tile_point(tiling, &tile, at);
        for (int64_t x = 0; x < tile.shape.along[2]; x++, at++, point++) {
            pc_entry wanted = {(int32_t)renewal->filter[point], at, 0, 0, -1, 0};
            bool missing = renewal->strength[point] > renewal->least &&
                           !pc_is_overshadowed(tiling, renewal, point);
            for (; old < end && old->at == at; old++) {
                if (old->x == 0)
                    continue;
                missing &= old->filter != wanted.filter;
                if (out)
                    out[count] = *old;
                count++;
            }
            if (missing && out)
                out[count] = wanted;
            count += missing;
        }
    }
    if (!out)
        renewal->starts[index] = count;
}

#endif
