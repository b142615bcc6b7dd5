/* Mistakes in calls whose operands are combined, or whose blocks travel, before the verdict. On any number of
 * ranks. */
#include <fenv.h>
#include <stdint.h>

#include "wrong/wrong.h"

enum { TRAPS = FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO };

/* Inline, in a slot, and in an overflow buffer. */
static const int counts[] = {2, 20, 300};

/* Small whole numbers as floats, or ints that trap where they are taken for those. */
static const void *operands(bool as_ints)
{
    static float floats[CAPACITY];
    static uint32_t signalling_nans[CAPACITY];
    for (int i = 0; i < CAPACITY; i++) {
        floats[i] = (float)i;
        signalling_nans[i] = 0x7f800001;
    }
    return as_ints ? (const void *)signalling_nans : floats;
}

static int at_each_count(trial *t, int (*call)(const trial *t, int count))
{
    int classes[LENGTH(counts)], result = MPI_SUCCESS;
    feenableexcept(TRAPS);
    for (int i = 0; i < LENGTH(counts); i++) {
        MPI_Error_class(result = call(t, counts[i]), &classes[i]);
        EXPECT(classes[i] == classes[0]);
    }
    fedisableexcept(TRAPS);
    return result;
}

#define AT_EACH_COUNT(name, ...)                      \
    static int name##_with(const trial *t, int count) \
    {                                                 \
        return __VA_ARGS__;                           \
    }                                                 \
    static int name(trial *t)                         \
    {                                                 \
        return at_each_count(t, name##_with);         \
    }

/* clang-format off */
AT_EACH_COUNT(combined_ints_for_floats,
    MPI_Allreduce(operands(t->odd), received, count, t->odd ? MPI_INT : MPI_FLOAT, MPI_SUM, t->comm))
AT_EACH_COUNT(combined_floats_for_ints,
    MPI_Reduce(operands(!t->odd), received, count, t->odd ? MPI_FLOAT : MPI_INT, MPI_MAX, 0, t->comm))
AT_EACH_COUNT(combined_one_more,
    MPI_Allreduce(operands(false), received, count + t->odd, MPI_FLOAT, MPI_SUM, t->comm))
AT_EACH_COUNT(combined_nothing,
    MPI_Allreduce(operands(false), received, t->odd ? 0 : count, MPI_FLOAT, MPI_SUM, t->comm))
AT_EACH_COUNT(combined_other_op,
    MPI_Allreduce(operands(false), received, count, MPI_FLOAT, t->odd ? MPI_PROD : MPI_SUM, t->comm))
AT_EACH_COUNT(combined_other_root,
    MPI_Reduce(operands(false), received, count, MPI_FLOAT, MPI_SUM, t->odd, t->comm))
AT_EACH_COUNT(combined_null_buffer,
    MPI_Allreduce(t->odd ? NULL : operands(false), received, count, MPI_FLOAT, MPI_SUM, t->comm))
AT_EACH_COUNT(relayed_other_root,
    MPI_Bcast(received, count, MPI_INT, t->odd, t->comm))
AT_EACH_COUNT(relayed_ints_for_floats,
    MPI_Scan(operands(t->odd), received, count, t->odd ? MPI_INT : MPI_FLOAT, MPI_SUM, t->comm))
/* clang-format on */

static void never_called(void *in, void *inout, int *count,
                         MPI_Datatype *type) /* NOLINT: MPI_User_function */
{
    (void)in, (void)inout, (void)count, (void)type;
    fail("the program's operation ran before the verdict");
}

enum { BARRIER, BCAST, GATHER, ALLGATHER, ALLTOALL, REDUCE, ALLREDUCE, USERS_ALLREDUCE, SCAN, CALLS };

static int make_call(int call, MPI_Op users, MPI_Comm comm)
{
    const int count = counts[call % 2];
    const void *ints = operands(true), *floats = operands(false);
    switch (call) {
    case BARRIER:
        return MPI_Barrier(comm);
    case BCAST:
        return MPI_Bcast(received, count, MPI_INT, 1, comm);
    case GATHER:
        return MPI_Gather(ints, count, MPI_INT, received, count, MPI_INT, 0, comm);
    case ALLGATHER:
        return MPI_Allgather(ints, count, MPI_INT, received, count, MPI_INT, comm);
    case ALLTOALL:
        return MPI_Alltoall(ints, count, MPI_INT, received, count, MPI_INT, comm);
    case REDUCE:
        return MPI_Reduce(floats, received, counts[0], MPI_FLOAT, MPI_SUM, 0, comm);
    case SCAN:
        return MPI_Scan(floats, received, count, MPI_FLOAT, MPI_SUM, comm);
    default:
        return MPI_Allreduce(floats, received, counts[0], MPI_FLOAT, call == ALLREDUCE ? MPI_SUM : users,
                             comm);
    }
}

/* It has no twin. */
static int every_two_calls(trial *t)
{
    int result = MPI_SUCCESS, raised;
    MPI_Op users;
    MPI_Op_create(never_called, true, &users);
    feenableexcept(TRAPS);
    for (int usual = 0; usual < CALLS; usual++)
        for (int other = 0; other < CALLS; other++) {
            if (other == usual)
                continue;
            set_context("call %d against call %d", other, usual);
            MPI_Error_class(result = make_call(t->odd ? other : usual, users, t->comm), &raised);
            const bool same_call = usual >= ALLREDUCE && other >= ALLREDUCE && usual != SCAN && other != SCAN;
            EXPECT(raised == (same_call ? MPI_ERR_OP : MPI_ERR_NOT_SAME));
        }
    fedisableexcept(TRAPS);
    MPI_Op_free(&users);
    return result;
}

/* Only a warning, after which the result must still be there. */
static int combined_unsigned_for_int(trial *t)
{
    const uint32_t own[2] = {UINT32_C(1) << t->rank, 0};
    uint32_t all[2] = {0, 1};
    const int result = MPI_Allreduce(own, all, 2, t->odd ? MPI_UNSIGNED : MPI_INT, MPI_BOR, t->comm);
    EXPECT(all[0] == (UINT32_C(1) << size_of(t->comm)) - 1 && all[1] == 0);
    return result;
}

const wrong_case combined_cases[] = {
    INTRA(combined_ints_for_floats), INTRA(combined_floats_for_ints),  INTRA(combined_one_more),
    INTRA(combined_nothing),         INTRA(combined_other_op),         INTRA(combined_other_root),
    INTRA(combined_null_buffer),     INTRA(relayed_other_root),        INTRA(relayed_ints_for_floats),
    INTRA(every_two_calls),          INTRA(combined_unsigned_for_int), {0},
};
