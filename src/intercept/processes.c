/* The calls that reach other processes. Each has its place in the order of calls on `comm`, but what it makes
 * is never registered. */
#include "core/blocking.h"
#include "core/handles/foreign.h"
#include "intercept/export.h"

static int connected(int result, cs_kind kind, const MPI_Comm *newcomm)
{
    if (result == MPI_SUCCESS)
        cs_foreign_connected(*newcomm, kind);
    return result;
}

#define CONNECT(name, ...)                                               \
    const int refusal = cs_check_order(CS_KIND_##name, comm, CS_CALLER); \
    return refusal ? refusal : connected(cs_real.name(__VA_ARGS__), CS_KIND_##name, newcomm)

CS_ENTRY(Comm_spawn)
(const char *command, char *argv[], int maxprocs, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm,
 int errors[])
{
    CONNECT(Comm_spawn, command, argv, maxprocs, info, root, comm, newcomm, errors);
}

CS_ENTRY(Comm_spawn_multiple)
(int count, char *commands[], char **argvs[], const int maxprocs[], const MPI_Info infos[], int root,
 MPI_Comm comm, MPI_Comm *newcomm, int errors[])
{
    CONNECT(Comm_spawn_multiple, count, commands, argvs, maxprocs, infos, root, comm, newcomm, errors);
}

CS_ENTRY(Comm_accept)(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm)
{
    CONNECT(Comm_accept, port, info, root, comm, newcomm);
}

CS_ENTRY(Comm_connect)(const char *port, MPI_Info info, int root, MPI_Comm comm, MPI_Comm *newcomm)
{
    CONNECT(Comm_connect, port, info, root, comm, newcomm);
}

CS_ENTRY(Comm_join)(int socket, MPI_Comm *newcomm)
{
    return connected(cs_real.Comm_join(socket, newcomm), CS_KIND_Comm_join, newcomm);
}
