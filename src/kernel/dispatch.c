#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/kernel.h"

static pc_kernels tables[3];
static int table_count;
static _Atomic(const pc_kernels *) chosen;

#define ADD_TABLE(isa)                                                                             \
    do {                                                                                           \
        void pc_add_columns_##isa(pc_kernels *);                                                   \
        void pc_add_map_##isa(pc_kernels *);                                                       \
        void pc_add_stencils_##isa(pc_kernels *);                                                  \
        void pc_add_pencils_##isa(pc_kernels *);                                                   \
        void pc_add_products_##isa(pc_kernels *);                                                  \
        void pc_add_quantised_##isa(pc_kernels *);                                                 \
        void pc_add_searches_##isa(pc_kernels *);                                                  \
        void pc_add_words_##isa(pc_kernels *);                                                     \
        void pc_add_reflections_##isa(pc_kernels *);                                               \
        pc_kernels *table = &tables[table_count++];                                                \
        table->name = #isa;                                                                        \
        pc_add_columns_##isa(table);                                                               \
        pc_add_map_##isa(table);                                                                   \
        pc_add_stencils_##isa(table);                                                              \
        pc_add_pencils_##isa(table);                                                               \
        pc_add_products_##isa(table);                                                              \
        pc_add_quantised_##isa(table);                                                             \
        pc_add_searches_##isa(table);                                                              \
        pc_add_words_##isa(table);                                                                 \
        pc_add_reflections_##isa(table);                                                           \
    } while (0)

static void choose(void)
{
    ADD_TABLE(portable);
#ifdef PAUCA_HAS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        ADD_TABLE(avx2);
#endif
#ifdef PAUCA_HAS_AVX512
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vnni"))
        ADD_TABLE(avx512);
#endif
#ifdef PAUCA_HAS_NEON
    ADD_TABLE(neon);
#endif
    const pc_kernels *best = &tables[table_count - 1];
    const char *wanted = getenv("PAUCA_KERNELS");
    for (int k = 0; wanted && k < table_count; k++)
        if (strcmp(wanted, tables[k].name) == 0)
            best = &tables[k];
    chosen = best;
}

const pc_kernels *pc_kernel(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!chosen)
        pthread_once(&once, choose);
    return chosen;
}

const pc_kernels *pc_supported_kernel(int index)
{
    pc_kernel();
    return index < table_count ? &tables[index] : NULL;
}

void pc_use_kernel(const pc_kernels *table)
{
    chosen = table;
}

const char *pauca_kernels(void)
{
    return pc_kernel()->name;
}
