/* Datatypes on either side of the limit on nesting. */
#include "datatype/contents.h"
#include "resources/resources.h"

static void exchange(MPI_Datatype send_type, MPI_Datatype receive_type)
{
    const int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int sent[MAX_RANKS], received[MAX_RANKS] = {0};
    for (int peer = 0; peer < size; peer++)
        sent[peer] = 100 * rank + peer + 1;
    MPI_Alltoall(sent, 1, send_type, received, 1, receive_type, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++)
        EXPECT(received[peer] == 100 * peer + rank + 1);
}

static void exchange_nested(int depth)
{
    MPI_Datatype type = MPI_INT;
    for (int level = 0; level < depth; level++) {
        MPI_Datatype inner = type;
        MPI_Type_contiguous(1, inner, &type);
        if (level > 0)
            MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    exchange(type, type);
    exchange(MPI_INT, rank_in(MPI_COMM_WORLD) == 1 ? type : MPI_INT);
    MPI_Type_free(&type);
}

void deepest_type(void)
{
    exchange_nested(CS_NESTING_LIMIT);
}

void too_deep_type(void)
{
    exchange_nested(CS_NESTING_LIMIT + 1);
}
