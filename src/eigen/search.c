#include "eigen/search.h"

bool pc_search_init(pc_search *search, const pc_pencil *pencil, bool positive, int64_t expected)
{
    pauca_context *ctx = pencil->ctx;
    *search = (pc_search){.ctx = ctx,
                          .pencil = pencil,
                          .positive = positive,
                          .work_limit = INFINITY,
                          .rows = {.pencil = pencil, .work = &search->work, .expected = expected},
                          .block = {.ctx = ctx, .work = &search->work}};
    for (int64_t i = 0; i < pencil->n && !pencil->has_c && !search->is_like_pca; i++)
        search->is_like_pca = pencil->semidefinite || pencil->diagonal[i] >= 0;
    return pc_point_init(&search->point, ctx, pencil->n) &&
           pc_point_init(&search->previous, ctx, pencil->n) &&
           (!positive || pc_point_init(&search->feasible, ctx, pencil->n)) &&
           NEW_ZEROS(ctx, search->Ax, pencil->step) &&
           (!pencil->has_c || NEW_ZEROS(ctx, search->Cx, pencil->step)) &&
           NEW_ZEROS(ctx, search->scores, pencil->step) && NEW(ctx, search->ranked, pencil->n);
}

void pc_search_free(pc_search *search)
{
    pc_point_free(&search->point);
    pc_point_free(&search->previous);
    pc_point_free(&search->feasible);
    pc_rows_free(&search->rows);
    pc_small_free(&search->block);
    free(search->Ax);
    free(search->Cx);
    free(search->scores);
    free(search->ranked);
}

bool pc_report_step(pc_search *search, double value)
{
    if (!search->reports)
        return pc_alive(search->ctx);
    const pc_pencil *pencil = search->pencil;
    return pc_report_gap(search->ctx, ++search->steps, value * pencil->value_unit,
                         pencil->ceiling < INFINITY
                             ? max_real(pencil->ceiling - value, 0) * fabs(pencil->value_unit)
                             : INFINITY);
}

void pc_start_at(pc_search *search, int64_t variable)
{
    search->point.count = 1;
    search->point.at[0] = variable;
    search->point.x[0] = 1;
    search->point.value = search->pencil->diagonal[variable];
}

pc_limits pc_room(const pc_limits *limits, const int64_t *members, int64_t count)
{
    pc_limits room = *limits;
    room.total -= count;
    for (int64_t k = 0; k < count; k++)
        room.most[pc_view(limits, members[k])]--;
    return room;
}

static void combine_rows(const pc_search *search, double *(*row_of)(const pc_rows *, int64_t),
                         double *out)
{
    enum { GROUP = 32 };
    const pc_point *point = &search->point;
    CLEAR(out, search->pencil->step);
    for (int64_t first = 0; first < point->count; first += GROUP) {
        const void *rows[GROUP];
        pc_vectors group = {PAUCA_FLOAT64, min_int(GROUP, point->count - first), rows, NULL};
        for (int64_t k = 0; k < group.count; k++)
            rows[k] = row_of(&search->rows, point->at[first + k]);
        pc_kernel()->combine(search->pencil->step, &group, NULL, point->x + first, 1, out, 0);
    }
}

bool pc_multiply(pc_search *search)
{
    const pc_pencil *pencil = search->pencil;
    const pc_point *point = &search->point;
    if (point->count > max_int(search->rows.capacity, ROW_BATCH) ||
        pc_rows_missing(&search->rows, point->at, point->count) > ROW_BATCH) {
        search->work += pc_product_cost(pencil, point->count);
        return pencil->multiply(pencil, point, search->Ax, search->Cx);
    }
    if (!pc_rows_fetch(&search->rows, point->at, point->count))
        return false;
    combine_rows(search, pc_row_of_a, search->Ax);
    if (pencil->has_c)
        combine_rows(search, pc_row_of_c, search->Cx);
    search->work += 0.08 * (double)((point->count + 1) * pencil->step * (1 + pencil->has_c));
    return true;
}

int64_t pc_rank(const double *scores, int64_t first, int64_t end, bool magnitudes, int64_t wanted,
                pc_ranked *ranked)
{
    if (wanted <= 0)
        return 0;
    double peaks[PEAK_BUCKETS] = {0};
    double level = -INFINITY;
    if (wanted <= PEAK_BUCKETS / 2 && end - first > 2 * wanted + 32)
        level = pc_kernel()->peak_level(end - first, scores + first, magnitudes, wanted, peaks);
    bool filtered = level > -INFINITY;
    int64_t buckets[PEAK_BUCKETS + 1] = {0};
    int64_t bucket_count = !filtered;
    for (int64_t b = 0; filtered && b < PEAK_BUCKETS; b++) {
        buckets[bucket_count] = b;
        bucket_count += peaks[b] >= level;
    }
    level = max_real(level, -DBL_MAX);
    int64_t count = 0;
    for (int64_t b = 0; b < bucket_count; b++) {
        for (int64_t i = first + buckets[b]; i < end; i += filtered ? PEAK_BUCKETS : 1) {
            ranked[count] = (pc_ranked){magnitudes ? fabs(scores[i]) : scores[i], i};
            count += ranked[count].score >= level;
        }
    }
    if (count > wanted)
        pc_select_best(ranked, count, wanted);
    return min_int(count, wanted);
}

int64_t pc_rank_within(pc_search *search, const pc_limits *limits, bool magnitudes)
{
    int64_t n = search->pencil->n;
    int64_t count = 0;
    for (int view = 0; view < 2; view++)
        count +=
            pc_rank(search->scores, view ? limits->split : 0, view ? n : limits->split, magnitudes,
                    min_int(limits->most[view], limits->total), search->ranked + count);
    if (count > limits->total)
        pc_select_best(search->ranked, count, limits->total);
    search->work += 500 + (limits->total > PEAK_BUCKETS / 2 ? 8 : 0.15) * (double)n;
    return min_int(count, limits->total);
}

void pc_truncate(pc_search *search)
{
    pc_point *point = &search->point;
    int64_t count = pc_rank_within(search, &search->limits, !search->positive);
    double largest = 0;
    for (int64_t k = 0; k < count; k++)
        largest = max_real(largest, search->ranked[k].score);
    point->count = 0;
    for (int64_t k = 0; k < count; k++) {
        if (search->ranked[k].score > 0) {
            point->at[point->count] = search->ranked[k].index;
            point->x[point->count++] = search->scores[search->ranked[k].index] / largest;
        }
    }
}

void pc_spread(pc_search *search)
{
    CLEAR(search->scores, search->pencil->n);
    for (int64_t k = 0; k < search->point.count; k++)
        search->scores[search->point.at[k]] = search->point.x[k];
}

bool pc_has_previous_support(pc_search *search)
{
    pc_spread(search);
    for (int64_t k = 0; k < search->previous.count; k++)
        if (search->scores[search->previous.at[k]] == 0)
            return false;
    return search->previous.count == search->point.count;
}

static int compare_indices(const void *a, const void *b)
{
    int64_t first = ((const pc_ranked *)a)->index;
    int64_t second = ((const pc_ranked *)b)->index;
    return (first > second) - (first < second);
}

void pc_sort_point(pc_point *point, pc_ranked *scratch)
{
    for (int64_t k = 0; k < point->count; k++)
        scratch[k] = (pc_ranked){point->x[k], point->at[k]};
    qsort(scratch, (size_t)point->count, sizeof *scratch, compare_indices);
    for (int64_t k = 0; k < point->count; k++) {
        point->x[k] = scratch[k].score;
        point->at[k] = scratch[k].index;
    }
}
