/* What the groups of an intercommunicator need not have in common. */
#include "legal/forms.h"
#include "support/persistent.h"

enum { INTS = 6, UNTOUCHED = -1 };

typedef struct {
    MPI_Comm comm;
    form how;
    bool is_lower; /* this rank is in the group of world rank 0 */
    int rank, peers;
    MPI_Request request;
} groups;

#define MAKE(on, name, nonblocking, ...)                                          \
    complete(on, (on)->how == BLOCKING ? MPI_##name(__VA_ARGS__, (on)->comm)      \
                 : (on)->how == NONBLOCKING                                       \
                     ? MPI_##nonblocking(__VA_ARGS__, (on)->comm, &(on)->request) \
                     : PERSISTENT(name)(__VA_ARGS__, (on)->comm, MPI_INFO_NULL, &(on)->request))

/* The ranks complete their requests one after another, which a diagnosis at completion would not survive. */
static void complete(groups *on, int result)
{
    EXPECT(result == MPI_SUCCESS);
    if (on->how == BLOCKING)
        return;
    if (on->how == PERSISTING)
        MPI_Start(&on->request);
    if (RANK > 0)
        MPI_Recv(NULL, 0, MPI_BYTE, RANK - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&on->request, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    if (RANK + 1 < RANKS)
        MPI_Send(NULL, 0, MPI_BYTE, RANK + 1, 0, MPI_COMM_WORLD);
    if (on->how == PERSISTING)
        MPI_Request_free(&on->request);
}

static void in_every_setting(void (*run)(groups *on))
{
    for (int cut = 1; cut < RANKS; cut++) {
        groups on = {.comm = connect_groups(cut), .is_lower = RANK < cut};
        on.rank = rank_in(on.comm);
        MPI_Comm_remote_size(on.comm, &on.peers);
        for (on.how = BLOCKING; on.how < FORMS; on.how++) {
            set_context("groups cut at %d, form %d", cut, on.how);
            run(&on);
        }
        MPI_Comm_free(&on.comm);
    }
}

/* For world rank 0. */
static int root_of(const groups *on)
{
    return !on->is_lower ? 0 : on->rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
}

static void fill(const groups *on, int *sent, int *received)
{
    for (int index = 0; index < INTS; index++) {
        sent[index] = greeting(on->rank, index);
        received[index] = UNTOUCHED;
    }
}

static int sum_at(const groups *on, int index)
{
    int sum = 0;
    for (int peer = 0; peer < on->peers; peer++)
        sum += greeting(peer, index);
    return sum;
}

static void expect_sums(const groups *on, const int *received)
{
    for (int index = 0; index < INTS; index++)
        EXPECT(received[index] == sum_at(on, index));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI_User_function */
static void add_ints(void *from, void *to, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    for (int index = 0; index < *count * bytes / (int)sizeof(int); index++)
        ((int *)to)[index] += ((const int *)from)[index];
}

static void reduce_in_elements_of(groups *on, int ints)
{
    int sent[INTS], received[INTS];
    MPI_Datatype type;
    MPI_Op sum;
    MPI_Type_contiguous(ints, MPI_INT, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(add_ints, true, &sum);
    fill(on, sent, received);
    MAKE(on, Allreduce, Iallreduce, sent, received, INTS / ints, type, sum);
    expect_sums(on, received);
    fill(on, sent, received);
    MAKE(on, Reduce, Ireduce, sent, received, INTS / ints, type, sum, root_of(on));
    if (root_of(on) == MPI_ROOT)
        expect_sums(on, received);
    MPI_Op_free(&sum);
    MPI_Type_free(&type);
}

static void reduce_with_other_counts(groups *on)
{
    reduce_in_elements_of(on, on->is_lower ? 1 : 2);
    reduce_in_elements_of(on, on->is_lower ? INTS : 3);
}

void groups_reduce_other_counts(void)
{
    in_every_setting(reduce_with_other_counts);
}

/* A rank that stands by has its own count, type and operation, and each rank passes one buffer for both
 * sides. */
static void pass_unused_arguments(groups *on)
{
    const int root = root_of(on), count = root == MPI_PROC_NULL ? 1 : INTS;
    MPI_Datatype type = root == MPI_PROC_NULL ? MPI_DOUBLE : MPI_INT;
    int buffer[RANKS * INTS], unused[INTS];
    fill(on, buffer, unused);
    MAKE(on, Gather, Igather, buffer, count, type, buffer, count, type, root);
    for (int index = 0; root == MPI_ROOT && index < on->peers * INTS; index++)
        EXPECT(buffer[index] == greeting(index / INTS, index % INTS));
    MAKE(on, Scatter, Iscatter, buffer, count, type, buffer, count, type, root);
    MAKE(on, Reduce, Ireduce, root == MPI_ROOT ? unused : buffer, root == MPI_ROOT ? buffer : unused, count,
         type, root == MPI_PROC_NULL ? MPI_MAX : MPI_SUM, root);
    if (root == MPI_ROOT)
        expect_sums(on, buffer);
    MAKE(on, Bcast, Ibcast, buffer, count, type, root);
    if (root == 0)
        EXPECT(buffer[0] == (RANKS - on->peers) * (RANKS - on->peers + 1) * greeting(0, 0) / 2);
}

void groups_ignore_arguments(void)
{
    in_every_setting(pass_unused_arguments);
}

/* Ints go up. Nothing comes down, as floats on one side and as doubles on the other. */
static void send_one_way(groups *on)
{
    int sent[INTS], received[INTS];
    const int out = on->is_lower, in = !on->is_lower;
    MPI_Datatype sent_type = out ? MPI_INT : MPI_FLOAT, received_type = in ? MPI_INT : MPI_DOUBLE;
    fill(on, sent, received);
    MAKE(on, Allgather, Iallgather, sent, out, sent_type, received, in, received_type);
    for (int peer = 0; peer < on->peers; peer++)
        EXPECT(received[peer] == (in ? greeting(peer, 0) : UNTOUCHED));
    MAKE(on, Alltoall, Ialltoall, sent, out, sent_type, received, in, received_type);
    for (int peer = 0; peer < on->peers; peer++)
        EXPECT(received[peer] == (in ? greeting(peer, on->rank) : UNTOUCHED));
}

void groups_send_one_way(void)
{
    in_every_setting(send_one_way);
}

/* Each group cuts the vector for its own size, and one cuts it unevenly. */
static void cut_vectors(groups *on)
{
    const int size = size_of(on->comm), even = INTS / size;
    int sent[INTS], received[INTS], counts[RANKS], first = 0;
    for (int rank = 0; rank < size; rank++) {
        counts[rank] = on->is_lower ? even : rank + 1 < size ? 1 : INTS - rank;
        first += rank < on->rank ? counts[rank] : 0;
    }
    fill(on, sent, received);
    MAKE(on, Reduce_scatter, Ireduce_scatter, sent, received, counts, MPI_INT, MPI_SUM);
    for (int index = 0; index < INTS; index++)
        EXPECT(received[index] == (index < counts[on->rank] ? sum_at(on, first + index) : UNTOUCHED));
}

void groups_cut_vectors_apart(void)
{
    in_every_setting(cut_vectors);
}

/* Only the root has arrays and a buffer for all, and only the other group has blocks of its own. */
static void pass_no_arrays(groups *on)
{
    const int root = root_of(on);
    int all[RANKS], ones[RANKS], places[RANKS], own = greeting(on->rank, 0);
    for (int peer = 0; peer < on->peers; peer++) {
        ones[peer] = 1;
        places[peer] = on->peers - 1 - peer;
    }
    const bool is_root = root == MPI_ROOT;
    int *many = is_root ? all : NULL, *counts = is_root ? ones : NULL,
        *displacements = is_root ? places : NULL, *one = on->is_lower ? NULL : &own;
    MAKE(on, Gatherv, Igatherv, one, 1, MPI_INT, many, counts, displacements, MPI_INT, root);
    for (int peer = 0; is_root && peer < on->peers; peer++)
        EXPECT(all[places[peer]] == greeting(peer, 0));
    own = UNTOUCHED;
    MAKE(on, Scatterv, Iscatterv, many, counts, displacements, MPI_INT, one, 1, MPI_INT, root);
    EXPECT(own == (on->is_lower ? UNTOUCHED : greeting(on->rank, 0)));
}

void groups_pass_no_arrays(void)
{
    in_every_setting(pass_no_arrays);
}
