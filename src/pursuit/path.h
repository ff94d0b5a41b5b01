#ifndef PAUCA_PURSUIT_PATH_H
#define PAUCA_PURSUIT_PATH_H

#include "lasso/problem.h"
#include "pursuit/codes.h"

/* Appends every step to an empty list. `shared` says that other threads use the problem. */
bool pc_trace(pc_problem *problem, const pc_response *response,
              const pauca_pursuit_options *options, bool shared, pc_code_list *list);

#endif
