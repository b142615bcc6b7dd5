/* Stalls, results, names, and errors that follow tolerated calls. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "wrong/wrong.h"

static size_t findings_on_disk(void)
{
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*/findings/*.json", getenv("COLLSHIM_OUTPUT"));
    glob_t found = {0};
    const size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

void linger(bool absent)
{
    const size_t before = findings_on_disk();
    meet_unseen();
    while (absent && findings_on_disk() == before)
        usleep(10000);
}

static int one_rank_is_late(trial *t)
{
    linger(t->wrong && t->rank == 3);
    return MPI_Alltoall(sent, 2, MPI_INT, received, 2, MPI_INT, t->comm);
}

static int two_ranks_are_late(trial *t)
{
    linger(t->wrong && t->rank >= 2);
    return MPI_Reduce_scatter_block(sent, received, 2, MPI_INT, MPI_SUM, t->comm);
}

/* Works on a library that buffers the root's blocks. */
static int root_counts_on_leaving_early(trial *t)
{
    if (t->odd)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, t->comm, MPI_STATUS_IGNORE);
    const int result = MPI_Scatter(sent, 2, MPI_INT, received, 2, MPI_INT, 0, t->comm);
    if (t->wrong && t->rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1, 0, t->comm);
    return result;
}

static int ranks_wait_on_different_communicators(trial *t)
{
    MPI_Comm other;
    MPI_Comm_dup(t->comm, &other);
    MPI_Comm_set_name(other, "other");
    const bool swapped = t->wrong && t->rank == 3;
    MPI_Alltoall(sent, 2, MPI_INT, received, 2, MPI_INT, swapped ? other : t->comm);
    const int result = MPI_Alltoall(sent, 2, MPI_INT, received, 2, MPI_INT, swapped ? t->comm : other);
    MPI_Comm_free(&other);
    return result;
}

static void average(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)inout)[i] = (((const double *)in)[i] + ((double *)inout)[i]) / 2;
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)inout)[i] += ((const double *)in)[i];
}

static int operation_is_not_associative(trial *t)
{
    double values[8], result[2];
    for (int i = 0; i < 8; i++)
        values[i] = 1 << 3 * t->rank;
    MPI_Op op;
    MPI_Op_create(t->wrong ? average : add, true, &op);
    const int status = MPI_Reduce_scatter(values, result, twos, MPI_DOUBLE, op, t->comm);
    MPI_Op_free(&op);
    return status;
}

/* It never gives the same result twice. */
static void add_and_count(void *in, void *inout, int *count, MPI_Datatype *type)
{
    static int calls;
    add(in, inout, count, type);
    *(double *)inout += ++calls;
}

static int operation_keeps_state(trial *t)
{
    double value = t->rank, result;
    MPI_Op op;
    MPI_Op_create(t->wrong ? add_and_count : add, true, &op);
    const int statuses[] = {MPI_Reduce(&value, &result, 1, MPI_DOUBLE, op, 1, t->comm),
                            MPI_Scan(&value, &result, 1, MPI_DOUBLE, op, t->comm),
                            MPI_Exscan(&value, &result, 1, MPI_DOUBLE, op, t->comm),
                            MPI_Allreduce(&value, &result, 1, MPI_DOUBLE, op, t->comm)};
    MPI_Op_free(&op);
    return statuses[0];
}

/* Right. Open MPI chooses its algorithm by the size of the send type, even where it has no elements. */
static int one_rank_gathers_nothing(trial *t)
{
    enum { EACH = 40000 };
    static double own[EACH], all[3 * EACH];
    int result = MPI_SUCCESS;
    for (int count = 1; count <= EACH && result == MPI_SUCCESS; count *= 3)
        result = MPI_Allgatherv(own, t->rank ? count : 0, MPI_DOUBLE, all, INTS(0, count, count, count),
                                INTS(0, 0, count, 2 * count), MPI_DOUBLE, t->comm);
    return result;
}

/* Right: the sums cancel, so that another order gives other leading digits. */
static int sums_round_by_their_order(trial *t)
{
    enum { EACH = 1000 };
    static const float scale[4] = {1e8F, 1, -1e8F, 1e-3F};
    static float values[4 * EACH], result[EACH];
    for (int i = 0; i < 4 * EACH; i++)
        values[i] = scale[(t->rank + i) % 4] * (1 + (float)i / 7);
    EXPECT(MPI_Reduce_scatter_block(values, result, EACH, MPI_FLOAT, MPI_PROD, t->comm) == MPI_SUCCESS);
    return MPI_Reduce_scatter(values, result, INTS(EACH, EACH, EACH, EACH), MPI_FLOAT, MPI_SUM, t->comm);
}

static int hostile_names(trial *t)
{
    MPI_Datatype type = vector_of(2, 1, 1, t->odd ? MPI_FLOAT : MPI_INT);
    MPI_Type_set_name(type, "\033]0;x\a%n");
    MPI_Comm_set_name(t->comm, "a\"b\\\033[2J\ncollshim: %s\377 \303\251");
    return MPI_Scatter(sent, 2, MPI_INT, received, 1, type, 0, t->comm);
}

/* More calls, each with other arguments, than a communicator looks into one by one. */
enum { TOLERATED_CALLS = 100 };

static int scatter_as(const trial *t, int ints, MPI_Datatype send_type, MPI_Datatype receive_type)
{
    int size;
    MPI_Type_size(send_type, &size);
    return MPI_Scatter(sent, ints * (int)sizeof(int) / size, send_type, received, ints, receive_type, 0,
                       t->comm);
}

static int wrong_type_after(const trial *t, MPI_Datatype tolerated)
{
    for (int ints = 1; ints <= TOLERATED_CALLS; ints++)
        EXPECT(scatter_as(t, ints, tolerated, MPI_INT) == MPI_SUCCESS);
    return scatter_as(t, 2, MPI_INT, t->odd ? MPI_FLOAT : MPI_INT);
}

static int wrong_type_after_aliases(trial *t)
{
    return wrong_type_after(t, MPI_UNSIGNED);
}

static int wrong_type_after_bytes(trial *t)
{
    return wrong_type_after(t, MPI_BYTE);
}

static int wrong_type_after_packed(trial *t)
{
    return wrong_type_after(t, MPI_PACKED);
}

static int wrong_count_among_bytes(trial *t)
{
    for (int ints = 1; ints <= TOLERATED_CALLS; ints++)
        EXPECT(scatter_as(t, ints, MPI_BYTE, MPI_INT) == MPI_SUCCESS);
    return MPI_Scatter(sent, 8, MPI_BYTE, received, t->odd ? 3 : 2, MPI_INT, 0, t->comm);
}

/* Rank 0's own block is packed in every call, and the last call has a mistake in another pair. */
static int wrong_type_beside_packed_after_packed(trial *t)
{
    int result = MPI_SUCCESS;
    for (int ints = 1; ints <= TOLERATED_CALLS; ints++) {
        const bool packs = t->rank == 0, errs = t->odd && ints == TOLERATED_CALLS;
        result =
            MPI_Scatterv(sent, INTS(ints, 1, 1, 1), INTS(0, 0, 0, 0), MPI_INT, received, packs ? 4 * ints : 1,
                         packs  ? MPI_PACKED
                         : errs ? MPI_FLOAT
                                : MPI_INT,
                         0, t->comm);
    }
    return result;
}

const wrong_case control_cases[] = {
    INTRA(one_rank_is_late),
    INTRA(two_ranks_are_late),
    INTRA(root_counts_on_leaving_early),
    INTRA(ranks_wait_on_different_communicators),
    INTRA(operation_is_not_associative),
    INTRA(operation_keeps_state),
    INTRA(one_rank_gathers_nothing),
    INTRA(sums_round_by_their_order),

    INTRA(hostile_names),
    INTRA(wrong_type_after_aliases),
    INTRA(wrong_type_after_bytes),
    INTRA(wrong_type_after_packed),
    INTRA(wrong_count_among_bytes),
    INTRA(wrong_type_beside_packed_after_packed),
    {0},
};
