/* The duality gap of a convolutional code. */
#include "splitting/coding.h"

pc_certificate pc_certify_residual(const pc_coding *coding, pc_bank *bank, const double *b,
                                   const double *r, double size, double unit, double *strongest,
                                   double *pull)
{
    pc_backend *backend = bank->linear.backend;
    int64_t points = bank->linear.rows;
    double *sums = strongest + 2 * points;
    double fetched[2][SUMS] = {{0}};
    pc_bank_strongest(bank, r, coding->positive, strongest, strongest + points);
    PC_RUN(backend, map, &(pc_map){MAP_SUMMARISE, points, 1, .in = {r, b}, .sums = sums});
    PC_RUN(backend, map,
           &(pc_map){MAP_SUMMARISE, points, 1, .in = {strongest}, .sums = sums + SUMS});
    pc_copy(backend, fetched[0], sums, 2 * SUMS);
    int64_t taps = pc_volume(bank->stencil.taps);
    size /= unit;
    double floor = pc_rounding_floor(taps, size * (double)taps / (double)points);
    double squares = fetched[0][SUM_SQUARES];
    *pull = fetched[1][SUM_LARGEST] * unit;
    /* x'A'r is (b - r)'r. */
    return pc_certify_totals((pc_totals){squares, coding->level * size,
                                         fetched[0][SUM_PRODUCT] - squares, size,
                                         (*pull - floor) / coding->level, INFINITY},
                             floor);
}

bool pc_certify_code(pc_coding *coding, double tol)
{
    pauca_context *ctx = coding->backend->ctx;
    double since = pc_now();
    int64_t points = pc_volume(coding->A.stencil.shape);
    pc_backend host;
    pc_bank bank;
    double *r = NULL;
    if (pc_backend_open(&host, ctx, PAUCA_CPU) &&
        pc_bank_init(&bank, &host, &coding->A, 1 / coding->watch.unit,
                     pc_has_small_filters(&coding->A)) &&
        (r = pc_vector(&host, 3 * points + 2 * SUMS, NULL))) {
        double sums[SUMS] = {0};
        double pull = 0;
        bank.linear.forward(&bank.linear, 1, coding->x, r);
        PC_RUN(&host, map,
               &(pc_map){MAP_COMBINE, points, 1, r, .in = {coding->b, r}, .s = {1, -1}});
        PC_RUN(&host, map,
               &(pc_map){MAP_SUMMARISE, bank.linear.cols, 1, .in = {coding->x}, .sums = sums});
        coding->watch.certificate = pc_certify_residual(coding, &bank, coding->b, r, sums[SUM_SIZE],
                                                        coding->unit, r + points, &pull);
        coding->watch.converged = pc_meets(coding->watch.certificate, max_real(tol, LEAST_TOL));
    }
    pc_backend_close(&host);
    pc_charge(ctx, PHASE_CERTIFY, since);
    return pc_backend_ok(&host);
}
