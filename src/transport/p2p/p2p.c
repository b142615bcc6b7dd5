#include "transport/p2p/p2p.h"

#define IN_LARGEST_FORM(name, block, ...)                                                             \
    CS_IF_LARGE_COUNTS(                                                                               \
        true ? cs_real.name##_c((block)->base, (block)->count, (block)->type->handle, __VA_ARGS__) :) \
    cs_real.name((block)->base, (int)(block)->count, (block)->type->handle, __VA_ARGS__)

void cs_p2p_isend_block(const cs_block *block, int world_rank, int tag, MPI_Request *request)
{
    IN_LARGEST_FORM(Isend, block, world_rank, tag, cs_world.comm, request);
}

void cs_p2p_irecv_block(const cs_block *block, int world_rank, int tag, MPI_Request *request)
{
    IN_LARGEST_FORM(Irecv, block, world_rank, tag, cs_world.comm, request);
}

bool cs_p2p_try_receive(const cs_channel *channel, cs_tag tag, void *to, int64_t capacity)
{
    int found;
    MPI_Status status;
    cs_real.Iprobe(MPI_ANY_SOURCE, cs_p2p_tag(channel, tag), cs_world.comm, &found, &status);
    if (found)
        cs_real.Recv(to, (int)capacity, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, cs_world.comm,
                     MPI_STATUS_IGNORE);
    return found;
}

void cs_p2p_waitall(MPI_Request *requests, int count)
{
    for (int index = 0; index < count; index++)
        CS_WAIT(CS_WAIT_LIBRARY, NULL, cs_p2p_test(&requests[index], MPI_STATUS_IGNORE));
}

int64_t cs_p2p_wait_bytes(MPI_Request *request)
{
    MPI_Status status;
    int bytes;
    cs_p2p_wait_receive(request, &status, NULL);
    PMPI_Get_count(&status, MPI_BYTE, &bytes);
    return bytes;
}
