/* Convolution tap by tap, descent on tiles and the element-wise steps, against the definition. It
 * needs neither cmocka nor an FFT, so that it runs with every table of kernels, in an emulator too.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "convolution_support.h"

static int failed;

static void check(const char *what, int trial, double value, double bound)
{
    if (!(value <= bound) && failed++ < 20)
        printf("trial %d: %s is %g, above %g\n", trial, what, value, bound);
}

static double product_error(pauca_context *ctx, const scene *s, bool adjoint)
{
    int64_t length = adjoint ? s->points : s->cols;
    int64_t results = adjoint ? s->cols : s->points;
    double *in = zeros(length, sizeof *in);
    double *out = zeros(results, sizeof *out);
    double *expected = zeros(results, sizeof *expected);
    double density = random_below(2) ? 1 : 0.05;
    for (int64_t k = 0; k < length; k++)
        in[k] = random_uniform() < density ? random_normal() : 0;
    add_convolution(s, adjoint, in, expected);
    double error = pauca_convolve(ctx, &s->A, adjoint, 1, in, out) == PAUCA_OK ? 0 : INFINITY;
    for (int64_t k = 0; k < results; k++)
        error += fabs(out[k] - expected[k]) / (double)results;
    free(in);
    free(out);
    free(expected);
    return error;
}

static double coding_gap(pauca_context *ctx, const scene *s, const char *solver)
{
    pauca_convolutional_options options;
    pauca_convolutional_options_init(&options);
    options.solver = solver;
    options.positive = random_below(2);
    pauca_report report = {.size = sizeof report};
    double *x = zeros(s->cols, sizeof *x);
    pauca_status status =
        pauca_convolutional_encode(ctx, &s->A, s->signal, 1, 1, &options, x, &report);
    double gap =
        status == PAUCA_OK && report.converged ? relative_gap(s, 1, options.positive, x) : INFINITY;
    free(x);
    return gap;
}

int main(void)
{
    seed_random(0);
    pauca_context *ctx = pauca_context_create();
    for (int trial = 0; trial < 57; trial++) {
        scene s = make_scene(1 + trial % 3, 1 + trial % 19);
        check("the error of A x", trial, product_error(ctx, &s, false), 1e-14);
        check("the error of A'y", trial, product_error(ctx, &s, true), 1e-14);
        check("the gap of cd", trial, coding_gap(ctx, &s, "cd"), 1e-4);
        check("the gap of fista", trial, coding_gap(ctx, &s, "fista"), 1e-4);
        free_scene(&s);
    }
    pauca_context_destroy(ctx);
    printf("%d failed with the %s kernels\n", failed, pauca_kernels());
    return failed != 0;
}
