/* Vectors of doubles at the native width of the instruction set that ISA names. */
#ifndef PAUCA_KERNEL_VECTOR_H
#define PAUCA_KERNEL_VECTOR_H

#include <string.h>

#include "core/numbers.h"
#include "kernel/kernel.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define X86(name) _mm512_##name
#define LANES 8
#define REGISTERS 32
#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15
#elif defined(__AVX2__)
#include <immintrin.h>
#define X86(name) _mm256_##name
#define LANES 4
#define REGISTERS 16
#define EVEN_LANES 0, 2, 4, 6
#define ODD_LANES 1, 3, 5, 7
#else
#define LANES 2
#ifdef PAUCA_NEON
#define REGISTERS 32
#else
#define REGISTERS 16
#endif
#define EVEN_LANES 0, 2
#define ODD_LANES 1, 3
#endif

#define JOIN(name, isa) name##_##isa
#define JOIN_EXPANDED(name, isa) JOIN(name, isa)
#define FOR_ISA(name) JOIN_EXPANDED(name, ISA)

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

/* Calls an inlined function with its first argument constant, so each type gets a loop of its own.
 */
#define FOR_TYPE(type, function, ...)                                                              \
    ((type) == PAUCA_FLOAT64   ? function(PAUCA_FLOAT64, __VA_ARGS__)                              \
     : (type) == PAUCA_FLOAT32 ? function(PAUCA_FLOAT32, __VA_ARGS__)                              \
     : (type) == PAUCA_UINT8   ? function(PAUCA_UINT8, __VA_ARGS__)                                \
                               : function(PAUCA_INT8, __VA_ARGS__))

typedef double vec __attribute__((vector_size(8 * LANES)));
typedef int64_t vec_bits __attribute__((vector_size(8 * LANES)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vec_bits){__VA_ARGS__})
#endif

INLINE vec splat(double x)
{
    return x - (vec){0};
}

INLINE vec load(const double *x)
{
    vec v;
    memcpy(&v, x, sizeof v);
    return v;
}

INLINE void store(double *x, vec v)
{
    memcpy(x, &v, sizeof v);
}

/* These touch only the first `lanes` elements. The other lanes load as zeros. */
INLINE vec load_part(const double *x, int64_t lanes)
{
    if (lanes == LANES)
        return load(x);
#if LANES == 8
    return _mm512_maskz_loadu_pd((__mmask8)((1U << lanes) - 1), x);
#else
    vec v = splat(0);
    UNROLLED for (int lane = 0; lane < LANES - 1; lane++) v[lane] = lane < lanes ? x[lane] : 0;
    return v;
#endif
}

INLINE void store_part(double *x, vec v, int64_t lanes)
{
    if (lanes == LANES) {
        store(x, v);
        return;
    }
#if LANES == 8
    _mm512_mask_storeu_pd(x, (__mmask8)((1U << lanes) - 1), v);
#else
    UNROLLED for (int lane = 0; lane < LANES - 1; lane++)
    {
        if (lane < lanes)
            x[lane] = v[lane];
    }
#endif
}

/* A bit for each lane. */
INLINE unsigned nonzero_lanes(vec v)
{
#if LANES == 8
    return _mm512_cmp_pd_mask(v, splat(0), _CMP_NEQ_UQ);
#elif LANES == 4
    return (unsigned)_mm256_movemask_pd((vec)(v != 0));
#else
    return (v[0] != 0) | (unsigned)(v[1] != 0) << 1;
#endif
}

/* Elements i to i + LANES - 1. */
INLINE vec fetch(pauca_type type, const void *x, int64_t i)
{
    if (type == PAUCA_FLOAT64)
        return load((const double *)x + i);
    /* Compilers turn these lane loops into single conversions, which they do not do for
     * __builtin_convertvector from bytes. */
    double wide[LANES];
    if (type == PAUCA_FLOAT32) {
        for (int lane = 0; lane < LANES; lane++)
            wide[lane] = ((const float *)x)[i + lane];
    } else {
        int32_t whole[LANES];
        for (int lane = 0; lane < LANES; lane++)
            whole[lane] = type == PAUCA_UINT8 ? ((const uint8_t *)x)[i + lane]
                                              : (int32_t)((const int8_t *)x)[i + lane];
        for (int lane = 0; lane < LANES; lane++)
            wide[lane] = whole[lane];
    }
    return load(wide);
}

INLINE vec column_lanes(pauca_type type, pc_column x, int64_t i)
{
    vec centred = fetch(type, x.values, i) - x.centre;
    return x.root ? centred * load(x.root + i) : centred;
}

INLINE double column_element(pauca_type type, pc_column x, int64_t i)
{
    double centred = pc_element(type, x.values, i) - x.centre;
    return x.root ? centred * x.root[i] : centred;
}

INLINE const void *advance(pauca_type type, const void *x, int64_t elements)
{
    return (const char *)x + elements * pc_type_size(type);
}

/* For memory that the processor would not foresee a need for. It may lie outside the array. */
INLINE void prefetch(pauca_type type, const void *x, int64_t i)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array */
    __builtin_prefetch((const void *)((uintptr_t)x + (uintptr_t)(i * pc_type_size(type))), 0, 2);
}

/* Zeroes all but the last `count` lanes. A sum ends on a vector that overlaps the one before it,
 * and this removes the overlap. */
INLINE vec last_lanes(vec v, int64_t count)
{
    static const int64_t ramp[16] = {0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1};
    vec_bits mask;
    memcpy(&mask, ramp + 8 - LANES + count, sizeof mask);
    return (vec)((vec_bits)v & mask);
}

INLINE vec choose(vec_bits mask, vec a, vec b)
{
    return (vec)((mask & (vec_bits)a) | (~mask & (vec_bits)b));
}

/* Compilers do not see the single instruction in a masked choice. */
INLINE vec lesser(vec a, vec b)
{
#ifdef X86
    return X86(min_pd)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE vec greater(vec a, vec b)
{
#ifdef X86
    return X86(max_pd)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

/* Sums of neighbouring lanes: a's, then b's. */
INLINE vec fold(vec a, vec b)
{
    return SHUFFLE(a, b, EVEN_LANES) + SHUFFLE(a, b, ODD_LANES);
}

INLINE void transpose(vec v[LANES])
{
    UNROLLED for (int width = LANES; width > 1; width /= 2)
    {
        vec parted[LANES];
        UNROLLED for (int64_t k = 0; k < LANES / 2; k++)
        {
            parted[k] = SHUFFLE(v[2 * k], v[2 * k + 1], EVEN_LANES);
            parted[k + LANES / 2] = SHUFFLE(v[2 * k], v[2 * k + 1], ODD_LANES);
        }
        UNROLLED for (int k = 0; k < LANES; k++) v[k] = parted[k];
    }
}

INLINE double sum_lanes(vec v)
{
    for (int width = LANES; width > 1; width /= 2)
        v = fold(v, v);
    return v[0];
}

/* The sums of four vectors, for little more than the price of one. */
INLINE void sum_four(const vec v[4], double sums[4])
{
    vec first = fold(v[0], v[1]);
    vec second = fold(v[2], v[3]);
#if LANES == 2
    store(sums, first);
    store(sums + 2, second);
#else
    vec all = fold(first, second);
    if (LANES == 8)
        all = fold(all, all);
    memcpy(sums, &all, 4 * sizeof *sums);
#endif
}

#endif
