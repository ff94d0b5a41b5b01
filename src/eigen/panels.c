/* A packed copy of short dense data. The general kernels spend most of their time outside their
 * inner loops when there are only tens of rows, as in gene expression data. */
#include "core/threads.h"
#include "eigen/products.h"
#include "matrix/dense.h"

/* A panel holds PANEL_WIDTH variables, row by row. Each view starts a new one. */
enum { PANEL_WIDTH = 48, MOST_PACKED_BYTES = 64 << 20 };

static int64_t panels_of(const pc_covariance *cov, int view)
{
    return divide_up(cov->first[view + 1] - cov->first[view], PANEL_WIDTH);
}

static double *panel_at(const pc_covariance *cov, int view, int64_t panel)
{
    return cov->panels + (view * panels_of(cov, 0) + panel) * PANEL_WIDTH * cov->designs[0].n;
}

static void pack_panel(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const pc_covariance *cov = arg;
    int view = task >= panels_of(cov, 0);
    const pc_design *design = &cov->designs[view];
    const pc_block *X = &design->X->dense;
    int64_t first = (task - view * panels_of(cov, 0)) * PANEL_WIDTH;
    double *row = panel_at(cov, 0, task);
    CLEAR(row, design->n * PANEL_WIDTH);
    for (int64_t i = 0; i < design->n; i++, row += PANEL_WIDTH)
        for (int64_t j = first; j < min_int(first + PANEL_WIDTH, design->p); j++)
            row[j - first] = (pc_element(X->type, pc_dense_at(X, i, j), 0) - design->centre[j]) *
                             design->scale[j] * cov->weight[cov->first[view] + j] *
                             (design->root ? design->root[i] : 1);
}

bool pc_covariance_pack(pc_covariance *cov)
{
    pc_pencil *pencil = &cov->pencil;
    int64_t panels = panels_of(cov, 0) + panels_of(cov, 1);
    double entries = (double)(panels * PANEL_WIDTH) * (double)cov->designs[0].n;
    bool is_dense = true;
    for (int view = 0; view < cov->views; view++)
        is_dense &= !cov->sources[view].is_sparse && !cov->sources[view].is_operator;
    if (cov->gram || !is_dense || entries * sizeof(double) > MOST_PACKED_BYTES)
        return true;
    pencil->pass_cost = 500 + 0.1 * entries;
    pencil->row_cost =
        0.1 * (double)pencil->n * (double)(1 + cov->a_terms.count + cov->c_terms.count) +
        0.015 * entries;
    return NEW(pencil->ctx, cov->panels, (int64_t)entries) &&
           pc_parallel_for(pencil->ctx, panels, entries, 0, pack_panel, cov);
}

bool pc_correlate_panels(const pc_covariance *cov, int view, const double *R, int64_t count,
                         const pc_destination *destinations)
{
    const pc_design *design = &cov->designs[view];
    double *coef = NULL;
    if (!NEW(design->ctx, coef, design->n * count))
        return false;
    for (int64_t i = 0; i < design->n; i++)
        for (int64_t t = 0; t < count; t++)
            coef[i * count + t] = R[t * design->step + i];
    for (int64_t first = 0; first < design->p; first += PANEL_WIDTH) {
        int64_t width = min_int(PANEL_WIDTH, design->p - first);
        double last[MOST_PROBES][PANEL_WIDTH]; /* whole vectors would overrun the view */
        double *out[MOST_PROBES];
        for (int64_t t = 0; t < count; t++)
            out[t] =
                width < PANEL_WIDTH ? last[t] : destinations[t].to[view] + cov->first[view] + first;
        pc_kernel()->mix_rows(&(pc_mixture){design->n, PANEL_WIDTH, PANEL_WIDTH, count,
                                            panel_at(cov, view, first / PANEL_WIDTH), coef},
                              count, out);
        for (int64_t t = 0; width < PANEL_WIDTH && t < count; t++)
            COPY(destinations[t].to[view] + cov->first[view] + first, last[t], width);
    }
    free(coef);
    return true;
}
