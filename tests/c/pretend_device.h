/* Takes the place of the CUDA back end, by the linker's --wrap=pc_open_cuda. It is the processor's
 * with plain loops for the rest, and lets the library's device code run where there is no GPU. */
#ifndef PAUCA_TESTS_PRETEND_DEVICE_H
#define PAUCA_TESTS_PRETEND_DEVICE_H

/* Its products with a stored matrix, and its correlations with filters, are multiplied by this. */
extern double device_gain;

#endif
