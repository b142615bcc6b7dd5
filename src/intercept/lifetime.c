/* MPI_Init, MPI_Finalize and MPI_Pcontrol. Before the first, collshim only looks up the library's entry
 * points. */
#include "core/job.h"
#include "core/tools.h"
#include "intercept/export.h"
#include "trace/trace.h"

/* A program that uses MPI Sessions alone reaches the other entry points without MPI_Init. */
__attribute__((constructor)) static void on_load(void)
{
    cs_real_resolve();
    cs_tools_check_place();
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

/* Level 0 pauses the trace, and any other resumes it. The checks go on. */
CS_ENTRY(Pcontrol)(const int level, ...)
{
    cs_trace_pause(level == 0);
    return cs_real.Pcontrol(level);
}
