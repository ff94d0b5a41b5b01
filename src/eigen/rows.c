#include "eigen/rows.h"

/* Spare rows are worth a little memory, and up to one huge page costs next to nothing. */
enum { SPARE_ROWS = 16, FREE_BYTES = 15 << 17, AFFORDABLE_BYTES = 256 << 20 };
enum { LARGEST_BY_ROWS = 64 };

static int64_t row_bytes(const pc_pencil *pencil)
{
    return (1 + pencil->has_c) * pencil->step * (int64_t)sizeof(double);
}

void pc_rows_free(pc_rows *rows)
{
    free(rows->values);
    free(rows->slot_of);
    free(rows->variable_of);
    free(rows->last_fetch);
    *rows = (pc_rows){.pencil = rows->pencil, .work = rows->work, .expected = rows->expected};
}

bool pc_rows_affordable(const pc_pencil *pencil, int64_t count)
{
    return count <= AFFORDABLE_BYTES / row_bytes(pencil);
}

/* Growing forgets every row, but happens once or twice. */
static bool make_room(pc_rows *rows, int64_t count)
{
    const pc_pencil *pencil = rows->pencil;
    if (count <= rows->capacity && rows->values)
        return true;
    pc_rows_free(rows);
    count = max_int(count, pc_rows_affordable(pencil, rows->expected) ? rows->expected : 0);
    int64_t spare = max_int(SPARE_ROWS, min_int(count, 8 * FREE_BYTES / row_bytes(pencil)));
    int64_t capacity = min_int(pencil->n, max_int(count + spare, FREE_BYTES / row_bytes(pencil)));
    if (!NEW(pencil->ctx, rows->slot_of, pencil->n) ||
        !NEW(pencil->ctx, rows->variable_of, capacity) ||
        !NEW(pencil->ctx, rows->last_fetch, capacity) ||
        !NEW(pencil->ctx, rows->values, capacity * (1 + pencil->has_c) * pencil->step))
        return false;
    for (int64_t i = 0; i < pencil->n; i++)
        rows->slot_of[i] = -1;
    rows->capacity = capacity;
    return true;
}

static void give_slot(pc_rows *rows, int64_t variable)
{
    int64_t slot = rows->used;
    if (slot < rows->capacity) {
        rows->used++;
    } else {
        slot = 0;
        for (int64_t k = 1; k < rows->capacity; k++)
            if (rows->last_fetch[k] < rows->last_fetch[slot])
                slot = k;
        rows->slot_of[rows->variable_of[slot]] = -1;
    }
    rows->slot_of[variable] = slot;
    rows->variable_of[slot] = variable;
    rows->last_fetch[slot] = rows->fetches;
}

static bool compute(pc_rows *rows, const int64_t *variables, int64_t count)
{
    const pc_pencil *pencil = rows->pencil;
    double *A[ROW_BATCH];
    double *C[ROW_BATCH];
    for (int64_t k = 0; k < count; k++) {
        A[k] = pc_row_of_a(rows, variables[k]);
        C[k] = pc_row_of_c(rows, variables[k]);
        CLEAR(A[k] + pencil->n, pencil->step - pencil->n);
        if (C[k])
            CLEAR(C[k] + pencil->n, pencil->step - pencil->n);
    }
    *rows->work += pencil->cost.pass + (double)count * pencil->cost.row;
    return pencil->rows(pencil, variables, count, A, C) && pc_alive(pencil->ctx);
}

bool pc_rows_fetch(pc_rows *rows, const int64_t *variables, int64_t count)
{
    if (!make_room(rows, count))
        return false;
    rows->fetches++;
    for (int64_t k = 0; k < count; k++)
        if (rows->slot_of[variables[k]] >= 0)
            rows->last_fetch[rows->slot_of[variables[k]]] = rows->fetches;
    int64_t batch[ROW_BATCH];
    int64_t waiting = 0;
    for (int64_t k = 0; k < count; k++) {
        if (rows->slot_of[variables[k]] < 0) {
            give_slot(rows, variables[k]);
            batch[waiting++] = variables[k];
        }
        if (waiting == ROW_BATCH || (waiting > 0 && k == count - 1)) {
            if (!compute(rows, batch, waiting))
                return false;
            waiting = 0;
        }
    }
    return true;
}

int64_t pc_rows_missing(const pc_rows *rows, const int64_t *variables, int64_t count)
{
    int64_t missing = 0;
    for (int64_t k = 0; k < count; k++)
        missing += !rows->values || rows->slot_of[variables[k]] < 0;
    return missing;
}

static void symmetrise(double *M, int64_t size, int64_t step)
{
    for (int64_t a = 0; a < size; a++)
        for (int64_t b = 0; b < a; b++)
            M[a * step + b] = M[b * step + a] = (M[a * step + b] + M[b * step + a]) / 2;
}

bool pc_rows_block(pc_rows *rows, const int64_t *variables, int64_t count, pc_small *block)
{
    const pc_pencil *pencil = rows->pencil;
    if (!pc_small_resize(block, count, pencil->has_c))
        return false;
    int64_t missing = pc_rows_missing(rows, variables, count);
    double direct_cost = (double)count * (pencil->cost.member + (double)count * pencil->cost.entry);
    /* Rows will serve again, so only their passes count, but a large support in PCA needs none. */
    bool is_direct = direct_cost < (double)divide_up(missing, ROW_BATCH) * pencil->cost.pass ||
                     (missing > LARGEST_BY_ROWS && !pencil->has_c);
    if (pencil->block && is_direct && (double)count * pencil->cost.member < AFFORDABLE_BYTES) {
        *rows->work += direct_cost;
        return pencil->block(pencil, variables, count, block->H, block->G, block->step);
    }
    if (!make_room(rows, 1))
        return false;
    for (int64_t first = 0; first < count; first += rows->capacity) {
        int64_t end = min_int(first + rows->capacity, count);
        if (!pc_rows_fetch(rows, variables + first, end - first))
            return false;
        for (int64_t a = first; a < end; a++) {
            const double *A = pc_row_of_a(rows, variables[a]);
            const double *C = pc_row_of_c(rows, variables[a]);
            for (int64_t b = 0; b < count; b++)
                block->H[a * block->step + b] = A[variables[b]];
            for (int64_t b = 0; C && b < count; b++)
                block->G[a * block->step + b] = C[variables[b]];
        }
    }
    symmetrise(block->H, count, block->step);
    if (block->G)
        symmetrise(block->G, count, block->step);
    *rows->work += (double)(count * count * (1 + pencil->has_c));
    return true;
}
