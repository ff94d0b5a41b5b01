/* Products with a convolution: tap by tap for small filters, and by the FFT for large ones. */
#ifndef PAUCA_MATRIX_FILTER_BANK_H
#define PAUCA_MATRIX_FILTER_BANK_H

#include "matrix/linear.h"

/* The caller's convolution, checked, on three axes and with none of length 1 after a longer one. */
typedef struct {
    pc_stencil stencil; /* with the caller's filters, so its width is that of the taps */
    const uint8_t *mask;
} pc_convolution;

bool pc_read_convolution(pauca_context *ctx, const pauca_convolution *given, pc_convolution *A);

/* Whether products are quicker tap by tap. */
bool pc_has_small_filters(const pc_convolution *A);

/* Of one product. */
double pc_convolution_cost(const pc_convolution *A);

/* The least length from n on whose only factors are 2, 3 and 5, which every FFT is quick at. */
int64_t pc_smooth_length(int64_t n);

/* Its arrays belong to the back end, and it serves one product at a time. */
typedef struct {
    pc_linear linear;
    pc_stencil stencil;
    double *mask, *masked;
    pc_extent frame; /* of the padded array, or of the transforms */
    double *framed;

    /* By the FFT only: the filters' spectra, and room for `chunk` more and for a signal's. */
    double *spectra, *products, *spectrum, *planes;
    int64_t chunk;
} pc_bank;

/* The bank's filters are A's times `scale`. */
bool pc_bank_init(pc_bank *bank, pc_backend *backend, const pc_convolution *A, double scale,
                  bool by_taps);

/* For each point, the largest magnitude in A'y, or value if `positive`, and its filter. */
void pc_bank_strongest(pc_bank *bank, const double *y, bool positive, double *strength,
                       double *filter);

#endif
