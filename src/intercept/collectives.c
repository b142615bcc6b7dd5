/* The blocking collectives that collshim runs itself. */
#include "core/steps.h"
#include "intercept/export.h"

#define COLLECTIVE(name, ...) \
    cs_collective(&(cs_arguments){.kind = CS_KIND_##name, .comm = comm, .caller = CS_CALLER, __VA_ARGS__})

CS_ENTRY(Alltoall)
(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
 MPI_Datatype recvtype, MPI_Comm comm)
{
    return COLLECTIVE(Alltoall, .send = {sendbuf, .count = sendcount, .type = sendtype},
                      .receive = {recvbuf, .count = recvcount, .type = recvtype});
}

CS_ENTRY(Alltoallv)
(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf,
 const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm)
{
    return COLLECTIVE(Alltoallv, .send = {sendbuf, sendcounts, sdispls, .type = sendtype},
                      .receive = {recvbuf, recvcounts, rdispls, .type = recvtype});
}

CS_ENTRY(Alltoallw)
(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[],
 void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm)
{
    return COLLECTIVE(Alltoallw, .send = {sendbuf, sendcounts, sdispls, .types = sendtypes},
                      .receive = {recvbuf, recvcounts, rdispls, .types = recvtypes});
}

CS_ENTRY(Scatter)
(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
 MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    return COLLECTIVE(Scatter, .root = root, .send = {sendbuf, .count = sendcount, .type = sendtype},
                      .receive = {recvbuf, .count = recvcount, .type = recvtype});
}

CS_ENTRY(Scatterv)
(const void *sendbuf, const int sendcounts[], const int displs[], MPI_Datatype sendtype, void *recvbuf,
 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm)
{
    return COLLECTIVE(Scatterv, .root = root, .send = {sendbuf, sendcounts, displs, .type = sendtype},
                      .receive = {recvbuf, .count = recvcount, .type = recvtype});
}

CS_ENTRY(Reduce_scatter)
(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return COLLECTIVE(Reduce_scatter, .op = op, .send = {.buffer = sendbuf},
                      .receive = {recvbuf, recvcounts, .type = datatype});
}

CS_ENTRY(Reduce_scatter_block)
(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm)
{
    return COLLECTIVE(Reduce_scatter_block, .op = op, .send = {.buffer = sendbuf},
                      .receive = {recvbuf, .count = recvcount, .type = datatype});
}
