#include "lasso/folds.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/random.h"
#include "core/ranking.h"

static bool split_rows(pc_folds *folds, pauca_context *ctx)
{
    int64_t n = folds->n;
    int64_t count = folds->options->folds;
    if (count > n)
        return pc_fail(ctx, PAUCA_INVALID_DATA, "cannot make %" PRId64 " folds from %" PRId64 " %s",
                       count, n, n == 1 ? "sample" : "rows");
    for (int64_t fold = 0, i = 0; fold < count; fold++)
        for (int64_t size = n / count + (fold < n % count); size > 0; size--)
            folds->fold_of[i++] = fold;
    uint64_t state = folds->options->seed;
    for (int64_t i = n - 1; folds->options->shuffle && i > 0; i--) {
        uint64_t other = next_random(&state) % (uint64_t)(i + 1);
        int64_t fold = folds->fold_of[i];
        folds->fold_of[i] = folds->fold_of[other];
        folds->fold_of[other] = fold;
    }
    return true;
}

typedef struct {
    int64_t label, row;
} member;

static int by_label(const void *a, const void *b)
{
    const member *first = a;
    const member *second = b;
    if (first->label != second->label)
        return first->label < second->label ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

/* Turns the labels in fold_of into folds: the largest group first, each to the smallest fold so
 * far. The seed orders groups of equal size. */
static bool deal_groups(pc_folds *folds, pauca_context *ctx, member *members, pc_ranked *groups,
                        int64_t *sizes)
{
    const pauca_cv_options *options = folds->options;
    int64_t n = folds->n;
    for (int64_t i = 0; i < n; i++)
        members[i] = (member){folds->fold_of[i], i};
    qsort(members, (size_t)n, sizeof *members, by_label);
    uint64_t state = options->seed;
    int64_t count = 0;
    for (int64_t k = 0; k < n; k++) {
        if (k == 0 || members[k].label != members[k - 1].label) {
            double tie = options->shuffle ? 0.5 * next_uniform(&state) : 0;
            groups[count++] = (pc_ranked){tie, k};
        }
        groups[count - 1].score++;
    }
    if (count < options->folds)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "cannot make %" PRId64 " folds from %" PRId64 " group%s", options->folds,
                       count, count == 1 ? "" : "s");
    pc_sort_ranked(groups, count);
    for (int64_t g = 0; g < count; g++) {
        int64_t smallest = 0;
        for (int64_t fold = 1; fold < options->folds; fold++)
            if (sizes[fold] < sizes[smallest])
                smallest = fold;
        int64_t first = groups[g].index;
        for (int64_t k = first; k < n && members[k].label == members[first].label; k++) {
            folds->fold_of[members[k].row] = smallest;
            sizes[smallest]++;
        }
    }
    return true;
}

static bool split_groups(pc_folds *folds, pauca_context *ctx, const int64_t *labels,
                         const pc_shards *shards)
{
    bool by_rows = pc_is_split_by_rows(shards);
    COPY(folds->fold_of + (by_rows ? shards->first : 0), labels,
         by_rows ? shards->part.rows : folds->n);
    if (by_rows && !pc_ranks_gather(ctx, folds->fold_of, shards->starts, sizeof *labels))
        return false;
    member *members = NULL;
    pc_ranked *groups = NULL;
    int64_t *sizes = NULL;
    bool ok = NEW(ctx, members, folds->n) && NEW(ctx, groups, folds->n) &&
              NEW_ZEROS(ctx, sizes, folds->n) && deal_groups(folds, ctx, members, groups, sizes);
    free(members);
    free(groups);
    free(sizes);
    return ok;
}

static bool check_listed(const pc_folds *folds, pauca_context *ctx, const char *name,
                         const int64_t *starts, const int64_t *rows)
{
    if (!starts || !rows)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "the folds lack their %s rows", name);
    for (int64_t fold = 0; fold < folds->options->folds; fold++) {
        if (starts[fold] < 0 || starts[fold + 1] < starts[fold])
            return pc_fail(ctx, PAUCA_INVALID_OPTION, "the starts of the %s rows must rise", name);
        for (int64_t k = starts[fold]; k < starts[fold + 1]; k++)
            if (rows[k] < 0 || rows[k] >= folds->n)
                return pc_fail(ctx, PAUCA_INVALID_OPTION,
                               "fold %" PRId64 " of cv has the %s row %" PRId64
                               ", outside 0 to %" PRId64,
                               fold, name, rows[k], folds->n - 1);
    }
    int64_t count = folds->options->folds;
    NOTE(ctx, starts, count + 1);
    return MATCH(ctx, "cv, whose folds count the rows of the whole X,", rows + starts[0],
                 starts[count] - starts[0]);
}

bool pc_folds_init(pc_folds *folds, pauca_context *ctx, const pauca_cv_options *options, int64_t n,
                   const pc_shards *shards)
{
    *folds = (pc_folds){options, shards ? shards->n : n, NULL};
    bool listed = options->train_starts || options->test_starts;
    int least = listed ? 1 : 2;
    if (options->folds < least)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "the number of folds (cv) must be at least %d, but is %" PRId64, least,
                       options->folds);
    NOTE(ctx, &listed, 1);
    if (!MATCH(ctx, "cv", &options->folds, 1))
        return false;
    if (listed)
        return check_listed(folds, ctx, "training", options->train_starts, options->train_rows) &&
               check_listed(folds, ctx, "test", options->test_starts, options->test_rows);
    const void *labels = options->groups;
    return MATCH(ctx, "shuffle", &options->shuffle, 1) &&
           MATCH(ctx, "seed", &options->seed, options->shuffle) &&
           pc_shards_match_rows(ctx, shards, "groups", &labels, sizeof *options->groups) &&
           NEW(ctx, folds->fold_of, folds->n) &&
           (labels ? split_groups(folds, ctx, labels, shards) : split_rows(folds, ctx));
}

static void count_listed(const int64_t *starts, const int64_t *rows, int64_t first, int64_t count,
                         double *counts)
{
    for (int64_t k = starts[0]; k < starts[1]; k++)
        if (rows[k] >= first && rows[k] < first + count)
            counts[rows[k] - first]++;
}

void pc_fold_counts(const pc_folds *folds, int64_t fold, int64_t first, int64_t count,
                    double *train, double *test)
{
    const pauca_cv_options *options = folds->options;
    for (int64_t i = 0; i < count; i++) {
        test[i] = folds->fold_of && folds->fold_of[first + i] == fold;
        train[i] = folds->fold_of && folds->fold_of[first + i] != fold;
    }
    if (folds->fold_of)
        return;
    count_listed(options->train_starts + fold, options->train_rows, first, count, train);
    count_listed(options->test_starts + fold, options->test_rows, first, count, test);
}
