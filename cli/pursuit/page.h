/* The parts of a report that `pauca omp`, `lars` and `bpdn` share. */
#ifndef PAUCA_CLI_PURSUIT_PAGE_H
#define PAUCA_CLI_PURSUIT_PAGE_H

#include "model.h"
#include "pursuit/stopping.h"

/* From the variables to the opening of the certificate. The model is the end of the path. A penalty
 * is shown over `divisor`, under the given name. */
void page_pursuit(FILE *out, const pursuit_settings *settings, const linear_model *model,
                  const pauca_codes *path, const char *penalty_name, double divisor);

/* The last rows of the certificate, and the rest of the page. */
void page_close_pursuit(FILE *out, const pursuit_settings *settings, int64_t rows,
                        double residual_norm, pauca_ending ending, bool converged);

#endif
