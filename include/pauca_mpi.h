/* Makes the ranks of a sharded matrix from an MPI communicator. It is compiled into the caller's
 * program, so the library links no MPI and works with any. docs/scaling.md is its manual. */
#ifndef PAUCA_MPI_H
#define PAUCA_MPI_H

#include <mpi.h>

#include "pauca.h"

static inline bool pauca_mpi_sum(void *comm, double *values, int length)
{
    return MPI_Allreduce(MPI_IN_PLACE, values, length, MPI_DOUBLE, MPI_SUM, *(MPI_Comm *)comm) ==
           MPI_SUCCESS;
}

static inline bool pauca_mpi_gather(void *comm, void *buffer, const int *lengths,
                                    const int *offsets)
{
    return MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, buffer, lengths, offsets, MPI_BYTE,
                          *(MPI_Comm *)comm) == MPI_SUCCESS;
}

/* *comm must outlive the result. Only the calling thread uses MPI, so MPI_THREAD_FUNNELED will do.
 */
static inline pauca_ranks pauca_mpi_ranks(MPI_Comm *comm)
{
    pauca_ranks ranks;
    pauca_ranks_init(&ranks);
    MPI_Comm_rank(*comm, &ranks.rank);
    MPI_Comm_size(*comm, &ranks.count);
    ranks.sum = pauca_mpi_sum;
    ranks.gather = pauca_mpi_gather;
    ranks.user = comm;
    return ranks;
}

#endif
