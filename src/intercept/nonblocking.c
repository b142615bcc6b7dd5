/* Nonblocking collectives. The library runs them; collshim checks that no rank makes a blocking call in their
 * place. */
#include "core/steps.h"
#include "intercept/export.h"

CS_ENTRY(Ialltoall)
(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
 MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    cs_announce(CS_KIND_Ialltoall, comm, CS_CALLER);
    return cs_real.Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm, request);
}

CS_ENTRY(Ialltoallv)
(const void *sendbuf, const int sendcounts[], const int sdispls[], MPI_Datatype sendtype, void *recvbuf,
 const int recvcounts[], const int rdispls[], MPI_Datatype recvtype, MPI_Comm comm, MPI_Request *request)
{
    cs_announce(CS_KIND_Ialltoallv, comm, CS_CALLER);
    return cs_real.Ialltoallv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype,
                              comm, request);
}

CS_ENTRY(Ialltoallw)
(const void *sendbuf, const int sendcounts[], const int sdispls[], const MPI_Datatype sendtypes[],
 void *recvbuf, const int recvcounts[], const int rdispls[], const MPI_Datatype recvtypes[], MPI_Comm comm,
 MPI_Request *request)
{
    cs_announce(CS_KIND_Ialltoallw, comm, CS_CALLER);
    return cs_real.Ialltoallw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls,
                              recvtypes, comm, request);
}

CS_ENTRY(Iscatter)
(const void *sendbuf, int sendcount, MPI_Datatype sendtype, void *recvbuf, int recvcount,
 MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request)
{
    cs_announce(CS_KIND_Iscatter, comm, CS_CALLER);
    return cs_real.Iscatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, comm, request);
}

CS_ENTRY(Iscatterv)
(const void *sendbuf, const int sendcounts[], const int displs[], MPI_Datatype sendtype, void *recvbuf,
 int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request *request)
{
    cs_announce(CS_KIND_Iscatterv, comm, CS_CALLER);
    return cs_real.Iscatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root, comm,
                             request);
}

CS_ENTRY(Ireduce_scatter)
(const void *sendbuf, void *recvbuf, const int recvcounts[], MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
 MPI_Request *request)
{
    cs_announce(CS_KIND_Ireduce_scatter, comm, CS_CALLER);
    return cs_real.Ireduce_scatter(sendbuf, recvbuf, recvcounts, datatype, op, comm, request);
}

CS_ENTRY(Ireduce_scatter_block)
(const void *sendbuf, void *recvbuf, int recvcount, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm,
 MPI_Request *request)
{
    cs_announce(CS_KIND_Ireduce_scatter_block, comm, CS_CALLER);
    return cs_real.Ireduce_scatter_block(sendbuf, recvbuf, recvcount, datatype, op, comm, request);
}
