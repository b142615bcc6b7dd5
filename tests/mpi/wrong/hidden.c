/* Calls with more than one mistake, for test_hidden_mistakes.py. They have no twins. */
#include "wrong/wrong.h"

static int op_and_type_differ(trial *t)
{
    return MPI_Allreduce(sent, received, 1, t->odd ? MPI_FLOAT : MPI_INT, t->odd ? MPI_MAX : MPI_SUM,
                         t->comm);
}

static int one_count_and_another_type_differ(trial *t)
{
    return MPI_Alltoallw(sent, ones, apart, ALL_OF(MPI_INT), received, INTS(1, 1, 1, t->rank == 0 ? 2 : 1),
                         apart, TYPES(t->odd ? MPI_FLOAT : MPI_INT, MPI_INT, MPI_INT, MPI_INT), t->comm);
}

static int two_ranks_err_alone(trial *t)
{
    return MPI_Alltoallv(sent, twos, apart, MPI_INT, t->rank == 0 ? sent : received, twos,
                         t->odd ? ones : apart, MPI_INT, t->comm);
}

static int all_ranks_err_alone(trial *t)
{
    MPI_Request request;
    return MPI_Ibcast(received, -1, MPI_INT, 0, t->comm, &request);
}

const wrong_case hidden_cases[] = {
    INTRA(op_and_type_differ),
    INTRA(one_count_and_another_type_differ),
    INTRA(two_ranks_err_alone),
    INTRA(all_ranks_err_alone),
    {0},
};
