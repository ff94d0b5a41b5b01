/* OMP needs only the strongest correlation at each step. A screen finds the few atoms that may have
 * it from products in 16 bits and a Gram matrix in float, and computes only theirs exactly. */
#ifndef PAUCA_PURSUIT_SCREEN_H
#define PAUCA_PURSUIT_SCREEN_H

#include "pursuit/steps.h"

/* Read-only once built. Starts as zeros. */
typedef struct {
    int64_t n, p;
    int64_t pairs, width; /* n / 2 and p, padded */
    const void *const *atoms;
    uint32_t *panels;
    float *gram;
    double error; /* the most that rounding moved an atom */
} pc_rough_atoms;

/* Whether building them pays for so many signals, of so many steps each. */
bool pc_screen_pays(int64_t n, int64_t p, double signals, double steps);

/* The atoms have unit norm, or are zero. They are borrowed. */
bool pc_rough_atoms_init(pc_rough_atoms *rough, pauca_context *ctx, const void *const *atoms,
                         int64_t n, const pc_gram *gram);
void pc_rough_atoms_free(pc_rough_atoms *rough);

/* One thread's memory. Starts as zeros. */
typedef struct pc_screen {
    const pc_rough_atoms *atoms;
    const double *const *signals;
    int64_t current; /* the signal being coded */
    int16_t *rounded;
    uint32_t *words;
    int32_t *sums;
    double *errors;
    float *room, *coefficients;
    const float **rows;
} pc_screen;

/* For up to `width` signals at a time, and codes of up to `capacity` atoms. */
bool pc_screen_init(pc_screen *screen, pauca_context *ctx, const pc_rough_atoms *atoms,
                    int64_t width, int64_t capacity);
void pc_screen_free(pc_screen *screen);

/* Takes unit signals, which stay borrowed, as does their list. */
void pc_screen_signals(pc_screen *screen, const double *const *signals, int64_t count);

/* The slot with the strongest correlation, which it sets in s->c and s->level. Where too many are
 * close, it sets all of s->c instead, takes the screen from the pursuit and returns -1. */
int64_t pc_screen_strongest(pc_pursuit *s);

#endif
