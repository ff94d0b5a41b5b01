/* Threads that play the ranks of a sharded call, and the faults that one of them may suffer. */
#ifndef PAUCA_TESTS_TEAM_H
#define PAUCA_TESTS_TEAM_H

#include "pauca.h"

enum { MOST_RANKS = 4 };

/* Aborts if the ranks make different exchanges, or if one is left waiting. */
void run_ranks(int count, void (*body)(const pauca_ranks *ranks, void *arg), void *arg);

/* Each is the calling thread's own. */
extern _Thread_local long allocations_left; /* before one fails; negative for never */
extern _Thread_local long exchanges_left;   /* likewise */
extern _Thread_local double spare_bytes;    /* that the library is told it could have; 0 for any */

#endif
