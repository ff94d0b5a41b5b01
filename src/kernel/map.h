/* The element-wise steps of the splitting solvers. A back end supplies one loop for them all. */
#ifndef PAUCA_KERNEL_MAP_H
#define PAUCA_KERNEL_MAP_H

#include "pauca.h"

/* For code that the processor and the device both compile. */
#ifdef __CUDACC__
#define SHARED static __forceinline__ __host__ __device__
#else
#define SHARED static inline
#endif

/* `each` below is the signal's own scalar, or 0. The penalty of element i is
 * level in[1][i] |x| + in[2][i] x^2 / 2, where a NULL in[1] stands for ones and in[2] for zeros. */
typedef enum {
    /* out = sum over k of (s[k] + each t[k]) in[k]. Gives SUM_SQUARES. */
    MAP_COMBINE,
    /* out = in[0] in[1], where NULL stands for ones. */
    MAP_MULTIPLY,
    /* Of in[0]: SUM_SQUARES, SUM_SIZE, SUM_LARGEST, and SUM_PRODUCT with in[1]. */
    MAP_SUMMARISE,
    /* A step of s[0] along g = in[0], from v = out + each aux, and through the proximal map. The
     * result goes to out, and its change to aux. With a `dual` z, g gives way to g + s[1] (g - z),
     * and z becomes the subgradient that the map takes off. Gives SUM_SQUARES of the change,
     * SUM_DUAL and SUM_REVERSAL. */
    MAP_PROXIMAL,
    /* FISTA's t in out and its momentum in aux, restarted where in[0] is above 0. */
    MAP_MOMENTUM,
    /* The sums of the certificate at x = in[3] with correlations in[0], which are known to s[0]. */
    MAP_CERTIFY,
    /* Where in[0] pulls harder than out, out takes the pull and aux takes s[0]. */
    MAP_STRONGEST
} pc_map_kind;

/* All are sums but the last, which is a maximum. Kinds reuse the slots. */
enum {
    SUM_SQUARES = 0,
    SUM_PRODUCT = 1,
    SUM_SIZE = 2,
    SUM_DUAL = 1,      /* the squared change in z */
    SUM_REVERSAL = 2,  /* (v - x)'(x - x before) */
    SUM_PENALTY = 0,   /* with SUM_PRODUCT = g'x and SUM_SIZE = |x|_1 */
    SUM_CONJUGATE = 3, /* the ridge penalty's conjugate at g */
    SUM_LARGEST = 4,   /* |in[0]|; in a certificate, the largest correlation over its l1 */
    SUMS = 5
};

/* `count` signals of `length` elements, which lie one after another. Absent operands are NULL. */
typedef struct {
    pc_map_kind kind;
    int64_t length, count;
    double *out, *aux, *dual;
    const double *in[4];
    bool common[4]; /* in[k] is one vector for all the signals */
    double s[4], t[4];
    const double *each, *level; /* by signal */
    bool positive;
    double *sums; /* sum k of signal t goes to sums[k * count + t] */
} pc_map;

#endif
