/* What the files of the processor's back end share. */
#ifndef PAUCA_BACKEND_HOST_H
#define PAUCA_BACKEND_HOST_H

#include "backend/backend.h"
#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"
#include "kernel/kernel.h"

typedef struct {
    pc_buffer work;
    struct pc_plan *plans;
} pc_host;

void pc_host_transform(pc_backend *backend, const pc_transform *transform);
void pc_host_forget_plans(pc_host *host);

void pc_host_reframe(pc_backend *backend, const pc_frame *frame, int64_t count, const double *in,
                     double *out);
void pc_host_correlate(pc_backend *backend, const pc_correlation *given);
void pc_host_scatter(pc_backend *backend, const pc_stencil *stencil, const double *x,
                     double *padded);
void pc_host_renew(pc_backend *backend, const pc_tiling *tiling, const pc_renewal *renewal);
void pc_host_descend(pc_backend *backend, const pc_tiling *tiling, int colour);

#endif
