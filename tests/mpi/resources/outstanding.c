/* What collshim asks of the library while many nonblocking calls are outstanding. Each test or probe takes a
 * step for every one of them, so their number must not grow with the calls. */
#include <dlfcn.h>
#include <stdlib.h>

#include "resources/resources.h"

static long long probes;

__attribute__((visibility("default"))) int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag,
                                                       MPI_Status *status)
{
    static __typeof__(PMPI_Iprobe) *next;
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "PMPI_Iprobe");
    probes++;
    return next(source, tag, comm, flag, status);
}

/* Rank 1 joins once rank 0 has started them all. */
void late_peer(void)
{
    enum { CALLS = 5000 };
    const int rank = rank_in(MPI_COMM_WORLD);
    int *sums = allocate(CALLS, sizeof *sums);
    MPI_Request *requests = allocate(CALLS, sizeof *requests);
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    const long long before = probes;
    for (int call = 0; call < CALLS; call++) {
        sums[call] = call + rank;
        MPI_Iallreduce(MPI_IN_PLACE, &sums[call], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[call]);
    }
    const long long at_starts = probes - before;
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Waitall(CALLS, requests, MPI_STATUSES_IGNORE);
    for (int call = 0; call < CALLS; call++)
        EXPECT(sums[call] == 2 * call + 1);
    print_largest("starting", at_starts);
    print_largest("in_all", probes - before);
    free(requests);
    free(sums);
}
