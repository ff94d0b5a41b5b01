#include "ranks/ranks.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranks/module.h"

static const mpi_module *module; /* NULL except between the start and the finish */
static pauca_ranks ranks;

/* By Open MPI's launcher, or by MPICH's. */
static long launched(void)
{
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    size = size ? size : getenv("PMI_SIZE");
    return size ? strtol(size, NULL, 10) : 0;
}

static exit_status open_module(void)
{
#ifdef MPI_LIBRARY
    if (!dlopen(MPI_LIBRARY, RTLD_NOW | RTLD_GLOBAL))
        return data_error("cannot load MPI: %s", dlerror());
    void *file = dlopen("$ORIGIN/pauca_mpi.so", RTLD_NOW); /* where it was built */
    file = file ? file : dlopen("$ORIGIN/" MODULE_FOLDER "/pauca_mpi.so", RTLD_NOW);
    module = file ? dlsym(file, "pauca_mpi_module") : NULL;
    return module ? STATUS_OK : data_error("cannot load pauca's module for MPI: %s", dlerror());
#else
    return data_error(
        "this pauca was built without MPI; to run each rank on its own, set PAUCA_MPI=0");
#endif
}

/* A rank that exits alone, as on exhausting its memory, has nobody to speak for it. */
static void explain_exit(void)
{
    if (module && ranks.rank > 0 && *messages_last_error())
        fprintf(stderr, "pauca: error: on rank %d: %s\n", ranks.rank, messages_last_error());
}

exit_status ranks_start(void)
{
    const char *choice = getenv("PAUCA_MPI");
    if (choice ? strcmp(choice, "0") == 0 : launched() < 2)
        return STATUS_OK;
    if (open_module())
        return STATUS_BAD_DATA;
    ranks = module->start();
    if (ranks.count < launched())
        return ranks_finish(
            data_error("the launcher belongs to another MPI than pauca was built with"));
    if (ranks.rank > 0) {
        messages_withhold();
        atexit(explain_exit);
        if (!freopen("/dev/null", "w", stdout))
            exit(data_error("cannot open /dev/null"));
    }
    return STATUS_OK;
}

const pauca_ranks *ranks_in_use(void)
{
    return module ? &ranks : NULL;
}

bool ranks_is_first(void)
{
    return ranks.rank == 0;
}

exit_status ranks_agree(exit_status own)
{
    if (!module || own == STATUS_HELPED)
        return own;
    pauca_context *ctx = pauca_context_create();
    if (!ctx)
        exit(data_error("out of memory"));
    pauca_status failure = own == STATUS_BAD_USAGE ? PAUCA_INVALID_OPTION : PAUCA_INVALID_DATA;
    pauca_status first = pauca_agree(ctx, &ranks, own ? failure : PAUCA_OK, messages_last_error());
    if (first != PAUCA_OK && !own)
        message("error", "%s", pauca_context_error(ctx));
    pauca_context_destroy(ctx);
    if (first == PAUCA_OK)
        return STATUS_OK;
    return first == PAUCA_INVALID_OPTION ? STATUS_BAD_USAGE : STATUS_BAD_DATA;
}

exit_status ranks_finish(exit_status own)
{
    if (!module)
        return own;
    fflush(stdout); /* the launcher ends the job as soon as any rank exits with a failure */
    double status = ranks.rank == 0 ? own : 0;
    ranks.sum(ranks.user, &status, 1);
    module->finish();
    module = NULL;
    return (exit_status)status;
}
