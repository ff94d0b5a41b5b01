/* Removing rows from the factor. Each later row spills its entries in the removed columns, and one
 * reflection for each later column folds them back in. So many removals share one pass. */
#include <math.h>

#include "core/numbers.h"
#include "kernel/kernel.h"
#include "matrix/cholesky.h"

enum { BAND_COLS = BAND_ROWS + CHOLESKY_REMOVED };

/* Rows that stay, on their way to their new places. A short band repeats its last. */
typedef struct {
    pc_cholesky *factor;
    const int64_t *positions;
    int64_t removed;
    int64_t first, rows, height; /* the first's new position; how many; and with the repeats */
    int64_t old[BAND_ROWS];
    double *from[BAND_ROWS], *to[BAND_ROWS];
    int64_t spilled;
    _Alignas(64) double entries[BAND_COLS * BAND_ROWS];
    double spill[CHOLESKY_REMOVED * BAND_ROWS];
} band;

static int64_t next_removed(const band *b)
{
    return b->spilled < b->removed ? b->positions[b->spilled] : INT64_MAX;
}

static void spill(band *b, const double *column)
{
    COPY(b->spill + b->spilled * BAND_ROWS, column, b->height);
    b->spilled++;
}

/* That of the column whose old position is c. */
static double *reflection_at(const band *b, int64_t c)
{
    return b->factor->reflections + (c - b->spilled - b->positions[0]) * (b->removed + 2);
}

static void reflect(band *b, int64_t c, int64_t count, const double *in, double *out)
{
    pc_reflections r = {count, reflection_at(b, c), b->removed + 2, b->spilled, b->spill};
    pc_kernel()->reflect(b->height, &r, in, out);
}

/* Old columns first to end - 1, which lie left of every row's diagonal. */
static void fold_rectangle(band *b, int64_t first, int64_t end)
{
    int64_t new_first = first - b->spilled;
    int64_t kept = 0;
    pc_kernel()->move_band(b->height, b->from, first, end - first, b->entries, true);
    for (int64_t c = first; c < end;) {
        const double *column = b->entries + (c - first) * BAND_ROWS;
        int64_t run = min_int(next_removed(b), end) - c;
        if (run == 0)
            spill(b, column);
        else
            reflect(b, c, run, column, b->entries + kept * BAND_ROWS);
        kept += run;
        c += max_int(run, 1);
    }
    pc_kernel()->move_band(b->height, b->to, new_first, kept, b->entries, false);
}

/* The reflection that takes the spill of the band's row r into its diagonal. */
static void find_reflection(band *b, int64_t r, double diagonal)
{
    double *reflection = reflection_at(b, b->old[r]);
    double squares = diagonal * diagonal;
    for (int64_t j = 0; j < b->spilled; j++)
        squares += b->spill[j * BAND_ROWS + r] * b->spill[j * BAND_ROWS + r];
    double norm = sqrt(squares);
    double inverse = 1 / norm;
    reflection[0] = diagonal * inverse;
    reflection[1] = norm / (norm + diagonal);
    for (int64_t j = 0; j < b->spilled; j++)
        reflection[j + 2] = b->spill[j * BAND_ROWS + r] * inverse;
    b->factor->inverse_diagonal[b->first + r] = inverse;
    b->factor->members[b->first + r] = b->factor->members[b->old[r]];
}

static void fold_triangle(band *b)
{
    double *column = b->entries;
    CLEAR(column, BAND_ROWS);
    for (int64_t c = b->old[0], r = 0; r < b->rows; c++) {
        for (int64_t later = r; later < b->rows; later++)
            column[later] = b->from[later][c];
        if (c == next_removed(b)) {
            spill(b, column);
            continue;
        }
        find_reflection(b, r, column[r]);
        double *folded = column + BAND_ROWS;
        reflect(b, c, 1, column, folded);
        for (int64_t later = r; later < b->rows; later++)
            b->to[later][b->first + r] = folded[later];
        column[r++] = 0;
    }
}

static void move_band(band *b)
{
    b->height = b->rows > SHORT_BAND_ROWS ? BAND_ROWS : SHORT_BAND_ROWS;
    b->spilled = 0;
    for (int64_t r = 0; r < b->height; r++) {
        int64_t own = min_int(r, b->rows - 1);
        b->from[r] = pc_cholesky_row(b->factor, b->old[own]);
        b->to[r] = pc_cholesky_row(b->factor, b->first + own);
        if (r == own)
            COPY(b->to[r], b->from[r], b->positions[0]);
    }
    for (int64_t c = b->positions[0]; c < b->old[0]; c += BAND_COLS)
        fold_rectangle(b, c, min_int(c + BAND_COLS, b->old[0]));
    fold_triangle(b);
}

static void remove_together(pc_cholesky *factor, const int64_t *positions, int64_t count)
{
    band b;
    b.factor = factor;
    b.positions = positions;
    b.removed = count;
    int64_t passed = 0;
    for (int64_t i = b.first = positions[0]; b.first < factor->count - count; b.first += b.rows) {
        for (b.rows = 0; b.rows < BAND_ROWS && i < factor->count; i++) {
            if (passed < count && positions[passed] == i)
                passed++;
            else
                b.old[b.rows++] = i;
        }
        move_band(&b);
    }
    factor->count -= count;
}

void pc_cholesky_remove_one(pc_cholesky *factor, int64_t removed)
{
    remove_together(factor, &removed, 1);
}

static double append_cost(double from, double to)
{
    return (to * to * to - from * from * from) / 150 + 3 * (to * to - from * from);
}

bool pc_cholesky_remove(pauca_context *ctx, pc_cholesky *factor, const int64_t *positions,
                        int64_t count, pc_entries_fn entries, const void *arg)
{
    /* Where removals crowd, it is cheaper to cut the factor there and append the survivors again.
     */
    int64_t folded = count;
    double saving = 0;
    double folding_cost = 0;
    for (int64_t k = count - 1; k >= 0; k--) {
        double at = (double)positions[k];
        double later = (double)(factor->count - positions[k] - (count - k));
        folding_cost += later * (0.03 * later + 0.005 * at + 3);
        double gain = folding_cost - append_cost(at, at + later);
        if (gain > saving) {
            saving = gain;
            folded = k;
        }
    }
    int64_t cut = folded < count ? positions[folded] : factor->count;
    int64_t survivors = 0;
    for (int64_t i = cut, k = folded; i < factor->count; i++) {
        if (k < count && positions[k] == i)
            k++;
        else
            factor->members[cut + survivors++] = factor->members[i];
    }
    factor->count = cut;
    for (int64_t end = folded; end > 0; end -= CHOLESKY_REMOVED) {
        int64_t first = max_int(end - CHOLESKY_REMOVED, 0);
        if (!pc_alive(ctx))
            return false;
        remove_together(factor, positions + first, end - first);
    }
    return pc_cholesky_append(ctx, factor, factor->members + cut, survivors,
                              (pc_admission){survivors, 0}, entries, arg);
}
