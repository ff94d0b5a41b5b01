/* A command under mpirun. The first rank speaks for all. Without mpirun these do nothing. */
#ifndef PAUCA_CLI_RANKS_H
#define PAUCA_CLI_RANKS_H

#include <pauca.h>

#include "base/messages.h"

/* Joins the other ranks, if a launcher started several or PAUCA_MPI is 1, unless it is 0. */
exit_status ranks_start(void);

/* NULL if the process is alone. */
const pauca_ranks *ranks_in_use(void);
bool ranks_is_first(void);

/* After a step that may have failed on some ranks only: the first failure, which it reports. */
exit_status ranks_agree(exit_status own);

/* Returns the first rank's status. */
exit_status ranks_finish(exit_status own);

#endif
