/* MPI_Init and MPI_Finalize. Before the first, collshim only looks up the library's entry points. */
#include "core/job.h"
#include "intercept/export.h"

/* A program that uses MPI Sessions alone reaches the other entry points without MPI_Init. */
__attribute__((constructor)) static void on_load(void)
{
    cs_real_resolve();
}

static int started(int result)
{
    if (result == MPI_SUCCESS)
        cs_job_start();
    return result;
}

CS_ENTRY(Init)(int *argc, char ***argv)
{
    cs_real_resolve(); /* another library's constructor may run before ours */
    return started(cs_real.Init(argc, argv));
}

CS_ENTRY(Init_thread)(int *argc, char ***argv, int required, int *provided)
{
    cs_real_resolve();
    return started(cs_real.Init_thread(argc, argv, required, provided));
}

CS_ENTRY(Finalize)(void)
{
    cs_job_finalizing(CS_CALLER);
    return cs_real.Finalize();
}
