#include "ranks/module.h"

#include <pauca_mpi.h>

static MPI_Comm world;

/* MPI's default is to end the whole job on an error, with a message. */
static pauca_ranks start(void)
{
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    world = MPI_COMM_WORLD;
    return pauca_mpi_ranks(&world);
}

static void finish(void)
{
    MPI_Finalize();
}

PAUCA_API const mpi_module pauca_mpi_module = {start, finish};
