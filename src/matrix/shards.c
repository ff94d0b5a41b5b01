#include "matrix/shards.h"

#include <inttypes.h>
#include <math.h>

#include "core/numbers.h"
#include "matrix/gram_parent.h"
#include "matrix/sparse.h"

/* What each rank tells the others. */
typedef struct {
    int64_t rows, cols, sparse, type, stored, kernels;
} description;

static bool is_empty(const pauca_matrix *X)
{
    return X->rows == 0 || X->cols == 0;
}

static bool check_part(pauca_context *ctx, pauca_matrix *part)
{
    if ((unsigned)part->split > PAUCA_BY_COLUMNS)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X has the unknown split %d", (int)part->split);
    if (part->layout == PAUCA_OPERATOR || part->layout == PAUCA_CONVOLUTION)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "the parts of a sharded X must be dense or sparse, not operators");
    part->ranks = NULL;
    pauca_matrix given = *part;
    return (is_empty(part) && part->rows >= 0 && part->cols >= 0) ||
           pc_read_matrix(ctx, &given, part);
}

static int kernels_in_use(void)
{
    int index = 0;
    while (pc_supported_kernel(index) != pc_kernel())
        index++;
    return index;
}

/* Tables round differently, so all ranks take the best that each of them runs. */
static void choose_kernels(pc_shards *shards, const description *parts, int count)
{
    int64_t least = parts[0].kernels;
    for (int k = 1; k < count; k++)
        least = min_int(least, parts[k].kernels);
    if (least < kernels_in_use()) {
        shards->own_kernels = pc_kernel();
        pc_use_kernel(pc_supported_kernel((int)least));
    }
}

static bool fit_together(pauca_context *ctx, pc_shards *shards, const description *parts, int count)
{
    bool by_rows = shards->by_rows;
    int64_t across = by_rows ? parts[0].cols : parts[0].rows;
    int model = -1; /* the first rank that holds something */
    shards->starts[0] = 0;
    for (int k = 0; k < count; k++) {
        int64_t own_across = by_rows ? parts[k].cols : parts[k].rows;
        int64_t along = by_rows ? parts[k].rows : parts[k].cols;
        if (own_across != across)
            return pc_fail(
                ctx, PAUCA_INVALID_DATA,
                "X is split by %s, but has %" PRId64 " %s on rank 0 and %" PRId64 " on rank %d",
                by_rows ? "rows" : "columns", across, by_rows ? "columns" : "rows", own_across, k);
        if (__builtin_add_overflow(shards->starts[k], along, &shards->starts[k + 1]))
            return pc_fail(ctx, PAUCA_INVALID_OPTION,
                           "X is larger than any memory: check its shape");
        shards->most_rows = max_int(shards->most_rows, parts[k].rows);
        shards->most_cols = max_int(shards->most_cols, parts[k].cols);
        if (along == 0)
            continue;
        model = model < 0 ? k : model;
        if (parts[k].sparse != parts[model].sparse)
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "X is sparse on rank %d but dense on rank %d: make it one or the other",
                           parts[k].sparse ? k : model, parts[k].sparse ? model : k);
        shards->sparse = parts[k].sparse;
        shards->type =
            k == model || parts[k].type == shards->type ? (pauca_type)parts[k].type : PAUCA_FLOAT64;
        shards->stored += (double)parts[k].stored;
    }
    shards->n = by_rows ? shards->starts[count] : across;
    shards->p = by_rows ? across : shards->starts[count];
    shards->first = shards->starts[ctx->ranks.link.rank];
    return pc_check_shape(ctx, shards->n, shards->p);
}

static bool compare_parts(pauca_context *ctx, pc_shards *shards)
{
    const pauca_matrix *X = &shards->part;
    int count = ctx->ranks.link.count;
    description *parts = NULL;
    bool ok = NEW(ctx, shards->starts, count + 1) && NEW(ctx, parts, count) &&
              MATCH(ctx, "the axis along which X is split", &shards->by_rows, 1);
    if (ok) {
        bool sparse = !pc_is_dense(X);
        parts[ctx->ranks.link.rank] = (description){
            X->rows, X->cols, sparse, X->type, sparse ? X->stored : 0, kernels_in_use()};
        ok = pc_ranks_gather_each(ctx, parts, sizeof *parts) &&
             fit_together(ctx, shards, parts, count);
    }
    if (ok)
        choose_kernels(shards, parts, count);
    free(parts);
    return ok;
}

bool pc_shards_read(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X,
                    pc_shards **created)
{
    *X = (pauca_matrix){0};
    if (!pc_read_sized(ctx, "X", given, X, sizeof *X))
        return false;
    if (!X->ranks)
        return pc_read_matrix(ctx, given, X);
    if (!pc_ranks_join(ctx, X->ranks) || !check_part(ctx, X) || !NEW_ZEROS(ctx, *created, 1))
        return false;
    pc_shards *shards = *created;
    shards->part = *X;
    shards->by_rows = X->split == PAUCA_BY_ROWS;
    if (!compare_parts(ctx, shards))
        return false;
    X->cols = shards->p;
    return true;
}

bool pc_shards_leave(pauca_context *ctx, pc_shards *shards)
{
    if (shards) {
        if (shards->own_kernels)
            pc_use_kernel(shards->own_kernels);
        pc_source_close(&shards->own);
        pc_pool_free(&shards->pool);
        free(shards->starts);
        free(shards);
    }
    return pc_ranks_leave(ctx);
}

/* The ranks' solvers must make the same plans, so all follow the one with the least memory. */
static bool share_budget(pauca_context *ctx, const pc_source *own, pc_budget *common)
{
    double least[] = {-own->budget.gram, -own->budget.vectors};
    for (int k = 0; k < 2; k++) {
        least[k] = own->budget.tight ? least[k] : -INFINITY;
        if (!pc_ranks_max(ctx, &least[k], NULL))
            return false;
    }
    if (isinf(least[0]))
        return true;
    /* A rank with memory to spare holds its whole shadow. */
    *common = own->budget.tight ? own->budget : (pc_budget){true, 1e15, -least[0]};
    common->gram = -least[0];
    common->vectors = -least[1];
    return true;
}

bool pc_shards_open(pauca_context *ctx, pc_shards *shards, pc_source *source)
{
    const pauca_matrix *X = &shards->part;
    pc_source *own = shards->by_rows ? source : &shards->own;
    *source = *own = (pc_source){.n = X->rows, .p = X->cols, .name = "X"};
    if (!is_empty(X)) {
        if (!pc_source_open(ctx, X, own))
            return false;
        pc_source_plan_memory(ctx, own);
        shards->pass_cost = pc_design_cost(&(pc_design){.X = own});
    }
    own->first_col = shards->by_rows ? 0 : shards->first;
    source->p = shards->p;
    source->is_sparse = shards->sparse;
    source->shards = shards;
    if (!pc_ranks_max(ctx, &shards->pass_cost, NULL) || !share_budget(ctx, own, &source->budget))
        return false;
    shards->sweep_exchange_cost =
        EXCHANGE_COST + (shards->by_rows ? 2 * SUM_COST * (double)shards->p : 0);
    shards->pass_cost += shards->sweep_exchange_cost;
    return true;
}

bool pc_shards_complete(const pc_design *design, double *values)
{
    return design->by_rows
               ? pc_ranks_sum(design->ctx, values, design->p)
               : pc_ranks_gather(design->ctx, values, design->X->shards->starts, sizeof *values);
}

bool pc_shards_match_rows(pauca_context *ctx, const pc_shards *shards, const char *name,
                          const void **array, size_t size)
{
    static const max_align_t nothing;
    if (!pc_is_split_by_rows(shards))
        return !shards || pc_ranks_match(ctx, name, *array, shards->n, size);
    double rows = *array ? (double)shards->part.rows : 0;
    if (!pc_ranks_sum(ctx, &rows, 1))
        return false;
    if (shards->part.rows == 0)
        *array = rows > 0 ? &nothing : NULL;
    return rows == 0 || rows == (double)shards->n ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "%s is given on some ranks but not on others", name);
}

double pc_shards_pair_cost(const pc_design *design)
{
    const pc_shards *shards = design->X->shards;
    int64_t rows = design->parent ? design->parent->all_left_out : pc_all_rows(design);
    double cost = shards->sparse
                      ? pc_sparse_pair_cost(shards->stored / (double)shards->p, shards->n)
                      : 0.012 * (double)rows + 1;
    return shards->by_rows ? cost / design->ctx->ranks.link.count + 2 * SUM_COST : cost;
}

void pc_move_triangle(double *G, int64_t step, pc_range columns, double *packed, bool pack)
{
    for (int64_t a = 0; a < columns.end; a++) {
        int64_t from = max_int(a, columns.first);
        double *row = G + a * step + from;
        COPY(pack ? packed : row, pack ? row : packed, columns.end - from);
        packed += columns.end - from;
    }
}
