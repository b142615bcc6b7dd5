/* Communicators from every constructor. */
#include <stdlib.h>

#include "legal/legal.h"

static void use_and_free(MPI_Comm *comm, const char *constructor)
{
    set_context("a communicator from %s", constructor);
    if (*comm == MPI_COMM_NULL)
        return;
    exercise_all(*comm, FEW);
    exercise_all(*comm, 20011);
    MPI_Comm_free(comm);
}

void duplicates(void)
{
    MPI_Comm comm, pending[2];
    MPI_Request requests[2];
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_name(comm, "a duplicate");
    use_and_free(&comm, "Comm_dup");
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Info_free(&info);
    use_and_free(&comm, "Comm_dup_with_info");

    /* Rank 1 starts only after rank 0 has returned from both starts. */
    if (RANK == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_idup(MPI_COMM_WORLD, &pending[0], &requests[0]);
    MPI_Comm_idup(MPI_COMM_WORLD, &pending[1], &requests[1]);
    if (RANK == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    exercise_all(MPI_COMM_WORLD, FEW);
    MPI_Wait(&requests[RANK % 2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1 - RANK % 2], MPI_STATUS_IGNORE);
    MPI_Comm_dup(pending[0], &comm);
    use_and_free(&pending[1], "Comm_idup");
    use_and_free(&pending[0], "Comm_idup");

    exercise_all(comm, FEW);
    MPI_Comm_disconnect(&comm);

    /* A program need not free its communicators. */
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    exercise_all(comm, FEW);
}

static MPI_Group group_of(MPI_Comm comm, int count, const int *ranks)
{
    MPI_Group all, some;
    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, count, ranks, &some);
    MPI_Group_free(&all);
    return some;
}

void subgroups(void)
{
    MPI_Comm comm, again;
    MPI_Comm_split(MPI_COMM_WORLD, RANK == 1 ? MPI_UNDEFINED : 0, -RANK, &comm);
    use_and_free(&comm, "Comm_split");
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -RANK, MPI_INFO_NULL, &comm);
    use_and_free(&comm, "Comm_split_type");

    MPI_Group half = group_of(MPI_COMM_WORLD, 2, RANK % 3 ? (int[]){2, 1} : (int[]){0, 3});
    MPI_Comm_create(MPI_COMM_WORLD, half, &comm);
    use_and_free(&comm, "Comm_create with disjoint groups");
    MPI_Group_free(&half);

    /* Rank 2 takes no part, and the others make the same communicator twice. */
    MPI_Group most = group_of(MPI_COMM_WORLD, 3, (int[]){3, 0, 1});
    if (RANK != 2) {
        MPI_Comm_create_group(MPI_COMM_WORLD, most, 5, &comm);
        MPI_Comm_create_group(MPI_COMM_WORLD, most, 5, &again);
        exercise_all(comm, FEW + 1);
        use_and_free(&again, "Comm_create_group");
        use_and_free(&comm, "Comm_create_group");
    }
    MPI_Comm_create(MPI_COMM_WORLD, most, &comm);
    use_and_free(&comm, "Comm_create");
    MPI_Group_free(&most);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    use_and_free(&comm, "Comm_dup after some ranks made more communicators than others");
}

/* Lifetimes overlap and ranks free in different orders, so a mailbox is taken while its last readers leave.
 * Every third communicator is never used. */
void short_lived(void)
{
    enum { ROUNDS = 24, LIVE = 3 };
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm comms[LIVE];
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
        MPI_Comm_split(comms[0], RANK == round % 5 ? MPI_UNDEFINED : 0, (RANK + round) % RANKS, &comms[1]);
        MPI_Comm_split(MPI_COMM_WORLD, RANK >> round % 2 & 1, -RANK, &comms[2]);
        for (int i = 0; i < LIVE; i++)
            if (i != round % LIVE && comms[i] != MPI_COMM_NULL)
                exercise_one((call_kind)(round % CALL_COUNT), comms[i], FEW + round, false);
        for (int i = 0; i < LIVE; i++)
            if (comms[(i + RANK) % LIVE] != MPI_COMM_NULL)
                MPI_Comm_free(&comms[(i + RANK) % LIVE]);
    }
}

void failed_constructors(void)
{
    MPI_Comm parent, comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    for (int round = 0; round < 3; round++) {
        EXPECT(MPI_Cart_create(parent, 1, (int[]){RANKS + 1}, (int[]){0}, 0, &comm) != MPI_SUCCESS);
        exercise_all(parent, FEW);
        MPI_Comm_split(parent, RANK % 2, 0, &comm);
        use_and_free(&comm, "Comm_split after a constructor that failed");
    }
    MPI_Comm_free(&parent);
}

void topologies(void)
{
    MPI_Comm comm, row, column;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 2}, (int[]){1, 0}, 1, &comm);
    MPI_Cart_sub(comm, (int[]){0, 1}, &row);
    MPI_Cart_sub(comm, (int[]){1, 0}, &column);
    use_and_free(&comm, "Cart_create");
    use_and_free(&row, "Cart_sub");
    use_and_free(&column, "Cart_sub");
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){0}, 0, &comm);
    use_and_free(&comm, "Cart_create with a rank to spare");

    MPI_Graph_create(MPI_COMM_WORLD, RANKS, (int[]){1, 2, 3, 4}, (int[]){1, 0, 3, 2}, 0, &comm);
    use_and_free(&comm, "Graph_create");
    const int self = RANK, partner = RANK ^ 1, one = 1;
    MPI_Dist_graph_create(MPI_COMM_WORLD, 1, &self, &one, &partner, &one, MPI_INFO_NULL, 0, &comm);
    use_and_free(&comm, "Dist_graph_create");
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &partner, &one, 1, &partner, &one, MPI_INFO_NULL, 0,
                                   &comm);
    use_and_free(&comm, "Dist_graph_create_adjacent");
}

MPI_Comm connect_groups(int cut)
{
    MPI_Comm half, inter;
    MPI_Comm_split(MPI_COMM_WORLD, RANK < cut, RANK, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, RANK < cut ? cut : 0, 0, &inter);
    MPI_Comm_free(&half);
    return inter;
}

void two_groups(void)
{
    for (int cut = 1; cut <= 2; cut++) {
        MPI_Comm inter = connect_groups(cut), comm;
        MPI_Request request;
        MPI_Comm_dup(inter, &comm);
        use_and_free(&comm, "Comm_dup of an intercommunicator");
        MPI_Comm_idup(inter, &comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        use_and_free(&comm, "Comm_idup of an intercommunicator");
        /* Each group's rank 0 gets a communicator: MPICH before 4.3 makes a broken one otherwise. */
        MPI_Comm_split(inter, rank_in(inter) % 2, 0, &comm);
        use_and_free(&comm, "Comm_split of an intercommunicator");
        MPI_Group first = group_of(inter, 1, (int[]){0});
        MPI_Comm_create(inter, first, &comm);
        MPI_Group_free(&first);
        use_and_free(&comm, "Comm_create of an intercommunicator");
        MPI_Intercomm_merge(inter, RANK < cut, &comm);
        use_and_free(&comm, "Intercomm_merge");
        use_and_free(&inter, "Intercomm_create");
    }
}

void one_rank(void)
{
    for (int round = 0; round <= RANK; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        use_and_free(&comm, "Comm_dup of MPI_COMM_SELF");
    }
    for (call_kind kind = 0; kind < CALL_COUNT; kind++)
        exercise_one(kind, MPI_COMM_SELF, MANY, true);

    /* The displacement is in bytes. Open MPI 4.1.4 takes it for extents, and delivers 4. */
    const int sent[] = {0, 1, 2, 3, 4}, one = 1, from = sizeof(int), to = 0;
    const MPI_Datatype type = MPI_INT;
    int received = -1;
    MPI_Alltoallw(sent, &one, &from, &type, &received, &one, &to, &type, MPI_COMM_SELF);
    EXPECT(received == 1);
    exercise_all(MPI_COMM_WORLD, FEW);
}

/* Each rank frees the communicator only after the one before it has, and the root frees it while the others
 * may still be receiving from it. */
void early_free(void)
{
    for (int round = 0; round < 10; round++) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        exercise_one(SCATTER, comm, round % 2 ? MANY + round : FEW + round, false);
        if (RANK < RANKS - 1)
            MPI_Recv(NULL, 0, MPI_INT, RANK + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
        if (RANK > 0)
            MPI_Send(NULL, 0, MPI_INT, RANK - 1, 0, MPI_COMM_WORLD);
    }
}

/* The MPI library makes communicators and collective calls of its own in here. */
void file_access(void)
{
    enum { INTS = 1000 };
    int *written = allocate(INTS, sizeof(int)), *read = allocate(INTS, sizeof(int));
    for (int i = 0; i < INTS; i++)
        written[i] = greeting(RANK, i);
    MPI_File file;
    MPI_Datatype interleaved;
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    EXPECT(MPI_File_open(MPI_COMM_WORLD, "interleaved", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_Type_vector(INTS, 1, RANKS, MPI_INT, &interleaved);
    MPI_Type_commit(&interleaved);
    MPI_File_set_view(file, RANK * (MPI_Offset)sizeof(int), MPI_INT, interleaved, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 0, written, INTS, MPI_INT, MPI_STATUS_IGNORE);
    exercise_all(MPI_COMM_WORLD, FEW);
    MPI_File_read_at_all(file, 0, read, INTS, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    for (int i = 0; i < INTS; i++)
        EXPECT(read[i] == written[i]);
    MPI_Type_free(&interleaved);
    free(written);
    free(read);
}
