/* Preloaded into MPICH's jobs, whose ranks spin through whole time slices while the rank that they wait for
 * has no core. Open MPI has mpi_yield_when_idle for that. */
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker);

/* MPICH calls this in every turn of every wait. */
unsigned ucp_worker_progress(void *worker)
{
    static _Thread_local unsigned (*next)(void *);
    if (!next) {
        void *ucp = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD); /* Python keeps it from RTLD_NEXT */
        *(void **)&next = dlsym(ucp, "ucp_worker_progress");
    }
    const unsigned events = next(worker);
    if (events == 0)
        sched_yield();
    return events;
}

/* Hydra starts each rank in a session of its own. Linux may schedule by session, and then a rank has nobody
 * to yield to. A process group serves Hydra's signals as well. */
pid_t setsid(void)
{
    return setpgid(0, 0) == 0 ? getpid() : -1;
}
