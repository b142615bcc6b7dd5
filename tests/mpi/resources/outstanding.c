/* What collshim asks of the library while many nonblocking calls are outstanding. Each turn of its progress
 * takes a step for every one of them, so their number must not grow with the calls. */
#include <dlfcn.h>
#include <stdlib.h>

#include "resources/resources.h"

static long long turns;

#ifdef OPEN_MPI
static int count_turn(void)
{
    turns++;
    return 0;
}

static void count_turns(void)
{
    int (*add_callback)(int (*)(void));
    *(void **)&add_callback = dlsym(RTLD_DEFAULT, "opal_progress_register");
    EXPECT(add_callback && add_callback(count_turn) == 0);
}
#else
static unsigned (*progress)(void *worker);

__attribute__((visibility("default"))) unsigned ucp_worker_progress(void *worker);
unsigned ucp_worker_progress(void *worker)
{
    if (!progress)
        *(void **)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
    turns++;
    return progress(worker);
}

static void count_turns(void)
{
    EXPECT(progress != NULL);
}
#endif

/* Rank 1 joins once rank 0 has started them all. */
void late_peer(void)
{
    enum { CALLS = 5000 };
    const int rank = rank_in(MPI_COMM_WORLD);
    int *sums = allocate(CALLS, sizeof *sums);
    MPI_Request *requests = allocate(CALLS, sizeof *requests);
    count_turns();
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const long long before = turns;
    for (int call = 0; call < CALLS; call++) {
        sums[call] = call + rank;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[call], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[call]);
    }
    const long long at_starts = turns - before;
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
    for (int call = 0; call < CALLS; call++)
        EXPECT(sums[call] == 2 * call + 1);
    print_largest("starting", at_starts);
    print_largest("in_all", turns - before);
    free(requests);
    free(sums);
}
