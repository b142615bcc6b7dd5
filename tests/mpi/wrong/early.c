/* Mistakes that no receiver sees, or whose sender has gone on by the time that one does. */
#include <unistd.h>

#include "wrong/wrong.h"

static int bcast_from_two_roots(trial *t)
{
    return MPI_Bcast(received, 2, MPI_INT, t->odd ? 1 : 0, t->comm);
}

static int reduce_to_no_root(trial *t)
{
    return MPI_Reduce(sent, received, 2, MPI_INT, MPI_SUM, t->wrong && t->rank == 0 ? 1 : 0, t->comm);
}

static int bcast_against_reduce(trial *t)
{
    if (t->wrong && t->rank == 0)
        return MPI_Bcast(sent, 2, MPI_INT, 0, t->comm);
    return MPI_Reduce(sent, received, 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int allreduce_against_one_reduce(trial *t)
{
    if (t->wrong && t->rank != 1)
        return MPI_Allreduce(sent, received, 2, MPI_INT, MPI_SUM, t->comm);
    return MPI_Reduce(sent, received, 2, MPI_INT, MPI_SUM, 0, t->comm);
}

static int bcast_of_little_to_one_that_expects_much(trial *t)
{
    static int much[100000];
    return MPI_Bcast(much, t->odd ? LENGTH(much) : 2, MPI_INT, 0, t->comm);
}

static int gather_of_much_from_one(trial *t)
{
    static int much[100000];
    return MPI_Gather(much, t->odd ? LENGTH(much) : 2, MPI_INT, received, 2, MPI_INT, 0, t->comm);
}

/* The root is outside MPI, and cannot come back for a diagnosis. */
static int root_has_gone_on_to_its_work(trial *t)
{
    const int result = MPI_Bcast(received, t->odd ? 3 : 2, MPI_INT, 0, t->comm);
    if (t->wrong && t->rank == 0)
        pause();
    return result;
}

static int root_has_gone_on_to_a_receive(trial *t)
{
    const int result = MPI_Bcast(received, t->odd ? 3 : 2, MPI_INT, 0, t->comm);
    /* Under MPICH, collshim polls a receive only while its handler is the world's. */
    MPI_Comm_set_errhandler(t->comm, MPI_ERRORS_ARE_FATAL);
    if (t->rank == 1)
        MPI_Send(NULL, 0, MPI_INT, 0, 0, t->comm);
    if (t->rank == 0)
        MPI_Recv(NULL, 0, MPI_INT, 1, 0, t->comm, MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(t->comm, MPI_ERRORS_RETURN);
    return result;
}

/* For --last. */
static int root_makes_one_call_more(trial *t)
{
    return !t->wrong || t->rank == 0 ? MPI_Bcast(received, 2, MPI_INT, 0, t->comm) : MPI_SUCCESS;
}

const wrong_case early_cases[] = {
    INTRA(bcast_from_two_roots),
    INTRA(reduce_to_no_root),
    INTRA(bcast_against_reduce),
    INTRA(allreduce_against_one_reduce),
    INTRA(bcast_of_little_to_one_that_expects_much),
    INTRA(gather_of_much_from_one),
    INTRA(root_has_gone_on_to_its_work),
    INTRA(root_has_gone_on_to_a_receive),
    INTRA(root_makes_one_call_more),
    {0},
};
