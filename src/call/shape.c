#include "call/shape.h"

#include <stddef.h>

static const cs_side_shape send_even = {CS_EVEN, "sendbuf", "sendcount", NULL, "sendtype"};
static const cs_side_shape send_placed = {CS_PLACED, "sendbuf", "sendcounts", "sdispls", "sendtype"};
static const cs_side_shape send_typed = {CS_TYPED, "sendbuf", "sendcounts", "sdispls", "sendtypes"};
static const cs_side_shape root_placed = {CS_PLACED, "sendbuf", "sendcounts", "displs", "sendtype"};
static const cs_side_shape receive_even = {CS_EVEN, "recvbuf", "recvcount", NULL, "recvtype"};
static const cs_side_shape receive_placed = {CS_PLACED, "recvbuf", "recvcounts", "rdispls", "recvtype"};
static const cs_side_shape receive_typed = {CS_TYPED, "recvbuf", "recvcounts", "rdispls", "recvtypes"};
static const cs_side_shape vector_even = {CS_EVEN, "sendbuf", "recvcount", NULL, "datatype"};
static const cs_side_shape vector_uneven = {CS_IN_A_ROW, "sendbuf", "recvcounts", NULL, "datatype"};
static const cs_side_shape result_even = {CS_EVEN, "recvbuf", "recvcount", NULL, "datatype"};
static const cs_side_shape result_uneven = {CS_IN_A_ROW, "recvbuf", "recvcounts", NULL, "datatype"};

/* clang-format off */
const cs_shape cs_shapes[CS_KIND_COUNT] = {
    [CS_KIND_Alltoall] = {CS_EXCHANGE, CS_TUNE_ALLTOALL, CS_SEVERITY_ERROR, &send_even, &receive_even},
    [CS_KIND_Alltoallv] = {CS_EXCHANGE, CS_TUNE_ALLTOALLV, CS_SEVERITY_ERROR, &send_placed, &receive_placed},
    [CS_KIND_Alltoallw] = {CS_EXCHANGE, CS_TUNE_ALLTOALLW, CS_SEVERITY_ERROR, &send_typed, &receive_typed},
    [CS_KIND_Scatter] = {CS_SCATTER, CS_TUNE_SCATTER, CS_SEVERITY_OFF, &send_even, &receive_even},
    [CS_KIND_Scatterv] = {CS_SCATTER, CS_TUNE_SCATTERV, CS_SEVERITY_OFF, &root_placed, &receive_even},
    [CS_KIND_Reduce_scatter] =
        {CS_REDUCE_SCATTER, CS_TUNE_REDUCE_SCATTER, CS_SEVERITY_OFF, &vector_uneven, &result_uneven},
    [CS_KIND_Reduce_scatter_block] =
        {CS_REDUCE_SCATTER, CS_TUNE_REDUCE_SCATTER_BLOCK, CS_SEVERITY_WARNING, &vector_even, &result_even},
};
/* clang-format on */
