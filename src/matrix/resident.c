#include "matrix/resident.h"

#include "core/numbers.h"

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    (void)first;
    (void)out_step; /* it is p, if there are several vectors */
    pc_resident *r = design->resident;
    for (int64_t t = 0; t < probe->count; t++)
        pc_copy(&r->backend, r->vectors + t * design->n, probe->vectors + t * design->step,
                design->n);
    r->map.linear.adjoint(&r->map.linear, probe->count, r->vectors, r->correlations);
    pc_copy(&r->backend, out, r->correlations, probe->count * count);
    if (!pc_backend_ok(&r->backend))
        CLEAR(out, probe->count * count);
}

static bool make_room(pc_resident *r, int64_t count)
{
    if (count <= r->room)
        return true;
    pc_backend_release(&r->backend, r->columns);
    pc_backend_release(&r->backend, r->gathered);
    pc_backend_release(&r->backend, r->products);
    r->room = min_int(2 * count, r->map.linear.cols);
    r->columns = pc_backend_array(&r->backend, r->room, sizeof *r->columns, NULL);
    r->gathered = pc_vector(&r->backend, r->room * r->map.linear.rows, NULL);
    r->products = pc_vector(&r->backend, r->room * r->room, NULL);
    return pc_backend_ok(&r->backend);
}

static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    pc_resident *r = subset->design->resident;
    pc_backend *backend = &r->backend;
    int64_t n = subset->design->n;
    int64_t count = subset->count;
    int64_t added = count - first;
    double *products = NULL;
    if (!make_room(r, count) || !NEW(backend->ctx, products, count * added))
        return false;
    PC_RUN(backend, copy, r->columns, subset->columns, (size_t)count * sizeof *r->columns);
    PC_RUN(backend, gather, r->map.Z, n, r->columns, count, r->gathered);
    PC_RUN(backend, multiply,
           &(pc_product){r->gathered + first * n, n, added, count, true, false, r->gathered,
                         r->products, n, added});
    pc_copy(backend, products, r->products, count * added);
    for (int64_t a = 0; pc_backend_ok(backend) && a < count; a++)
        COPY(G + a * step + first, products + a * added, added);
    free(products);
    return pc_backend_ok(backend);
}

/* Mostly that of bringing an entry back. */
static double pair_cost(const pc_design *design)
{
    return 2 + 5e-5 * (double)design->n;
}

bool pc_resident_init(pc_resident *r, const pc_design *design, pc_design *copy)
{
    if (!pc_backend_open(&r->backend, design->ctx, design->ctx->device) ||
        !pc_design_map_init(&r->map, &r->backend, design))
        return false;
    r->vectors = pc_vector(&r->backend, MOST_PROBES * design->n, NULL);
    r->correlations = pc_vector(&r->backend, MOST_PROBES * design->p, NULL);
    r->storage = *design->storage;
    r->storage.correlate_range = correlate_range;
    r->storage.takes_all_columns = true;
    if (r->map.Z) {
        r->storage.gram = gram;
        r->storage.pair_cost = pair_cost;
    }
    *copy = *design;
    copy->storage = &r->storage;
    copy->resident = r;
    copy->parent = NULL;
    return pc_backend_ok(&r->backend);
}

void pc_resident_free(pc_resident *r)
{
    pc_design_map_free(&r->map);
    pc_backend_close(&r->backend);
}
