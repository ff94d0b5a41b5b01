/* Seeded filter banks, and their products and duality gap from the definition. */
#ifndef PAUCA_TESTS_CONVOLUTION_SUPPORT_H
#define PAUCA_TESTS_CONVOLUTION_SUPPORT_H

#include "support.h"

typedef struct {
    pauca_convolution A;
    int64_t points, cols;
    double *signal;
} scene;

/* The last axis of the filters has `width` taps. The boundary, origin and mask are random. */
scene make_scene(int dims, int64_t width);
void free_scene(scene *s);

/* Adds A in, or A'in, to out. */
void add_convolution(const scene *s, bool adjoint, const double *in, double *out);

/* Of x as a code for the signal, over its objective. */
double relative_gap(const scene *s, double alpha, bool positive, const double *x);

#endif
