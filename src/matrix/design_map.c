/* The maps that keep their vectors in a back end throughout. */
#include "matrix/design_map.h"

#include "core/numbers.h"
#include "matrix/operator.h"

static const pc_extent NONE = {{0}};

static pc_extent line_of(int64_t length)
{
    return (pc_extent){{1, 1, length}};
}

static void formed_product(pc_linear *A, bool transposed, int64_t count, const double *in,
                           double *out)
{
    const pc_design_map *map = (pc_design_map *)A;
    int64_t stored = map->design->X->dense.cols;
    int64_t in_step = transposed ? A->rows : A->cols;
    int64_t out_step = transposed ? A->cols : A->rows;
    bool identity = stored < A->cols;
    if (identity)
        PC_RUN(
            A->backend, reframe,
            &(pc_frame){
                line_of(in_step), line_of(out_step), {{0, 0, transposed ? -stored : stored}}, NONE},
            count, in, out);
    PC_RUN(A->backend, multiply,
           &(pc_product){map->Z, A->rows, stored, count, transposed, identity, in, out, in_step,
                         out_step});
}

static void formed_forward(pc_linear *A, int64_t count, const double *x, double *u)
{
    formed_product(A, false, count, x, u);
}

static void formed_adjoint(pc_linear *A, int64_t count, const double *y, double *g)
{
    formed_product(A, true, count, y, g);
}

static bool form_on_device(pc_design_map *map)
{
    enum { BLOCK_ELEMENTS = 1 << 21 };
    const pc_design *design = map->design;
    pc_backend *backend = map->linear.backend;
    int64_t n = design->n;
    int64_t p = design->X->dense.cols;
    int64_t width = min_int(p, 8 + BLOCK_ELEMENTS / n);
    double *block = NULL;
    map->linear.forward = formed_forward;
    map->linear.adjoint = formed_adjoint;
    bool ok = (map->Z = pc_vector(backend, n * p, NULL)) && NEW(design->ctx, block, n * width);
    for (int64_t first = 0; ok && first < p; first += width) {
        int64_t count = min_int(width, p - first);
        ok = pc_design_columns(design, first, count, block) && pc_alive(design->ctx);
        pc_copy(backend, map->Z + first * n, block, count * n);
    }
    free(block);
    return pc_backend_ok(backend);
}

/* out = v, less its part along the intercept if there is one. */
static void recentre(pc_design_map *map, const double *v, double *out)
{
    pc_linear *A = &map->linear;
    if (map->design->centred)
        PC_RUN(A->backend, map,
               &(pc_map){MAP_SUMMARISE, A->rows, 1, .in = {v, map->root}, .sums = map->along_root});
    PC_RUN(A->backend, map,
           &(pc_map){MAP_COMBINE, A->rows, 1, out, .in = {v, map->root}, .s = {1},
                     .t = {0, -1 / (double)A->rows}, .each = map->along_root + SUM_PRODUCT});
}

static void multiply(pc_linear *A, int64_t length, const double *a, const double *b, double *out)
{
    PC_RUN(A->backend, map, &(pc_map){MAP_MULTIPLY, length, 1, out, .in = {a, b}});
}

static void wrapped_forward(pc_linear *A, int64_t count, const double *x, double *u)
{
    pc_design_map *map = (pc_design_map *)A;
    for (int64_t t = 0; t < count; t++, x += A->cols, u += A->rows) {
        multiply(A, A->cols, x, map->scale, map->scaled);
        map->raw_forward(map->design->X->is_convolution ? &map->bank.linear : A, 1, map->scaled, u);
        multiply(A, A->rows, u, map->root, u);
        recentre(map, u, u);
    }
}

static void wrapped_adjoint(pc_linear *A, int64_t count, const double *y, double *g)
{
    pc_design_map *map = (pc_design_map *)A;
    for (int64_t t = 0; t < count; t++, y += A->rows, g += A->cols) {
        recentre(map, y, map->weighted);
        multiply(A, A->rows, map->weighted, map->root, map->weighted);
        map->raw_adjoint(map->design->X->is_convolution ? &map->bank.linear : A, 1, map->weighted,
                         g);
        multiply(A, A->cols, g, map->scale, g);
    }
}

static void operator_forward(pc_linear *A, int64_t count, const double *x, double *u)
{
    pc_operator_apply(A->backend->ctx, ((pc_design_map *)A)->design->X, false, count, x, u);
}

static void operator_adjoint(pc_linear *A, int64_t count, const double *y, double *g)
{
    pc_operator_apply(A->backend->ctx, ((pc_design_map *)A)->design->X, true, count, y, g);
}

static void sparse_forward(pc_linear *A, int64_t count, const double *x, double *u)
{
    PC_RUN(A->backend, sparse_dots, &((pc_design_map *)A)->transposed, count, x, u);
}

static void sparse_adjoint(pc_linear *A, int64_t count, const double *y, double *g)
{
    PC_RUN(A->backend, sparse_dots, &((pc_design_map *)A)->X, count, y, g);
}

static pc_csc upload_sparse(pc_backend *backend, pc_csc X)
{
    int64_t stored = X.starts[X.cols];
    X.starts = pc_backend_array(backend, X.cols + 1, sizeof *X.starts, X.starts);
    X.indices = pc_backend_array(backend, stored, sizeof *X.indices, X.indices);
    X.values = pc_vector(backend, stored, X.values);
    return X;
}

static bool open_raw_products(pc_design_map *map)
{
    const pc_source *X = map->design->X;
    pc_linear *A = &map->linear;
    if (X->is_operator) {
        map->raw_forward = operator_forward;
        map->raw_adjoint = operator_adjoint;
        return !A->backend->is_device ||
               pc_fail(A->backend->ctx, PAUCA_INVALID_OPTION,
                       "device 'cuda' does not support an operator, whose products run on the CPU");
    }
    if (X->is_convolution) {
        if (!pc_bank_init(&map->bank, A->backend, &X->convolution, 1,
                          pc_has_small_filters(&X->convolution)))
            return false;
        map->raw_forward = map->bank.linear.forward;
        map->raw_adjoint = map->bank.linear.adjoint;
        A->grid = map->bank.linear.grid;
        A->circulant = map->bank.linear.circulant && !map->design->root;
        return true;
    }
    pc_compressed by_row = {0};
    map->raw_forward = sparse_forward;
    map->raw_adjoint = sparse_adjoint;
    if (pc_transpose(A->backend->ctx, &X->sparse.csc, &by_row)) {
        map->X = upload_sparse(A->backend, X->sparse.csc);
        map->transposed = upload_sparse(A->backend, by_row.csc);
    }
    pc_compressed_free(&by_row);
    return pc_backend_ok(A->backend);
}

static bool wrap_products(pc_design_map *map)
{
    const pc_design *design = map->design;
    pc_linear *A = &map->linear;
    if (!open_raw_products(map))
        return false;
    A->forward = wrapped_forward;
    A->adjoint = wrapped_adjoint;
    map->scale = pc_vector(A->backend, A->cols, design->scale);
    map->scaled = pc_vector(A->backend, A->cols, NULL);
    map->root = pc_vector(A->backend, A->rows, design->root);
    map->weighted = pc_vector(A->backend, A->rows, NULL);
    map->along_root = pc_vector(A->backend, SUMS, NULL);
    if (!design->root) /* absent factors stand for ones */
        multiply(A, A->rows, NULL, NULL, map->root);
    return pc_backend_ok(A->backend);
}

bool pc_design_map_init(pc_design_map *map, pc_backend *backend, const pc_design *design)
{
    const pc_source *X = design->X;
    map->design = design;
    map->linear = (pc_linear){backend, design->n, design->p, .grid = line_of(design->n)};
    if (X->is_operator || X->is_convolution)
        return wrap_products(map);
    map->linear.stored = design;
    if (!backend->is_device)
        return pc_map_in_place(map);
    return X->is_sparse ? wrap_products(map) : form_on_device(map);
}

void pc_design_map_free(pc_design_map *map)
{
    pc_subset_free(&map->subset);
    pc_cache_free(&map->cache);
    pc_probe_free(&map->probe);
    free(map->columns);
    free(map->listed);
    free(map->vectors.data);
    free(map->coefficients.data);
}
