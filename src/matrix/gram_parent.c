#include "matrix/gram_parent.h"

#include <math.h>

/* How much larger a derived entry's rounding may be than that of one computed directly. */
static const double MOST_MAGNIFIED = 8;

/* What turns the parent's unit column into the child's, before moving its centre. */
static double stretch(const pc_gram_parent *parent, const pc_design *child, int64_t j)
{
    return child->scale[j] / parent->design->scale[j] / sqrt(1 - parent->lost_weight);
}

/* An offset within column j, in units of the child's norm. */
static double in_norms(const pc_design *child, int64_t j, double offset)
{
    return offset * child->scale[j] * sqrt((double)pc_all_rows(child));
}

static double moved(const pc_gram_parent *parent, const pc_design *child, int64_t j)
{
    return in_norms(child, j, child->centre[j] - parent->design->centre[j]);
}

static bool keeps_digits(const pc_gram_parent *parent, const pc_design *child)
{
    for (int64_t j = 0; j < child->p; j++) {
        if (child->scale[j] == 0)
            continue;
        double by_stretch = stretch(parent, child, j) * stretch(parent, child, j);
        double by_centre = fabs(moved(parent, child, j) * in_norms(child, j, child->centre[j]));
        if (!(by_stretch <= MOST_MAGNIFIED && by_centre <= MOST_MAGNIFIED))
            return false;
    }
    return true;
}

bool pc_gram_parent_adopt(pc_gram_parent *parent, pc_design *child)
{
    const double *root = parent->design->root;
    if (!NEW(child->ctx, parent->rows, child->n) ||
        (root && !NEW(child->ctx, parent->root, child->n)))
        return false;
    double lost = 0;
    for (int64_t i = 0; i < child->n; i++) {
        if (child->root[i] > 0 || (root && root[i] == 0))
            continue;
        if (root)
            parent->root[parent->left_out] = root[i];
        lost += root ? root[i] * root[i] : 1;
        parent->rows[parent->left_out++] = i;
    }
    parent->lost_weight = pc_total_over_rows(child, lost) / (double)pc_all_rows(child);
    parent->all_left_out = (int64_t)pc_total_over_rows(child, (double)parent->left_out);
    if (3 * parent->all_left_out < 2 * pc_all_rows(child) && keeps_digits(parent, child))
        child->parent = parent;
    return true;
}

void pc_gram_parent_free(pc_gram_parent *parent)
{
    free(parent->rows);
    free(parent->root);
}

static bool gram_of_left_out(const pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_gram_parent *parent = subset->design->parent;
    pc_design design;
    pc_subset left_out = {.design = &design};
    bool ok =
        pc_design_rows(parent->design, parent->rows, parent->left_out, parent->root, &design) &&
        pc_subset_select(&left_out, subset->columns, subset->count) &&
        design.storage->gram(&left_out, first, G, step);
    pc_subset_free(&left_out);
    pc_design_rows_free(&design);
    return ok;
}

bool pc_derive_gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *child = subset->design;
    const pc_gram_parent *parent = child->parent;
    int64_t count = subset->count;
    double *stretches = NULL;
    if ((parent->all_left_out > 0 && !gram_of_left_out(subset, first, G, step)) ||
        !NEW(child->ctx, stretches, 2 * count))
        return false;
    double *moves = stretches + count;
    for (int64_t k = 0; k < count; k++) {
        stretches[k] = stretch(parent, child, subset->columns[k]);
        moves[k] = moved(parent, child, subset->columns[k]);
    }
    for (int64_t a = 0; a < count; a++) {
        const double *whole = pc_gram_row(parent->gram, subset->columns[a]);
        double *row = G + a * step;
        for (int64_t b = a > first ? a : first; b < count; b++)
            row[b] = stretches[a] * stretches[b] * (whole[subset->columns[b]] - row[b]) -
                     moves[a] * moves[b];
    }
    free(stretches);
    return true;
}
