/* What the module that calls MPI gives the program, under the name pauca_mpi_module. */
#ifndef PAUCA_CLI_RANKS_MODULE_H
#define PAUCA_CLI_RANKS_MODULE_H

#include <pauca.h>

typedef struct {
    pauca_ranks (*start)(void);
    void (*finish)(void);
} mpi_module;

#endif
