/* A program with some of everything that makes collshim allocate. It checks every byte that it gets. */
#include <string.h>

#include "out_of_memory/out_of_memory.h"
#include "support/exercise.h"

/* Ints in a block that is too large to be eager. */
enum { SOME = 6000, PIECES = 40 };

static void use_communicators(void)
{
    MPI_Comm copy, reversed, half, both;
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_split(copy, 0, -rank, &reversed);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank == 0, 7, &both);
    exercise_one(SCATTERV, copy, FEW, false);
    exercise_one(ALLTOALLV, reversed, SOME, true);
    exercise_one(REDUCE_SCATTER, both, FEW, false);
    MPI_Comm_free(&both);
    MPI_Comm_free(&half);
    MPI_Comm_free(&reversed);
    MPI_Comm_free(&copy);
}

static void call_without_blocking(void)
{
    MPI_Request request;
    exercise *call = exercise_prepare(ALLTOALLV, MPI_COMM_WORLD, FEW, false);
    exercise_start(call, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    exercise_verify(call);
}

/* Every `ranks`-th int, from an irregular list, so that the members' blocks interleave. */
static MPI_Datatype comb(int ranks, MPI_Aint extent)
{
    int places[PIECES];
    for (int piece = 0; piece < PIECES; piece++)
        places[piece] = (2 * piece + piece * piece % 3 % 2) * ranks;
    MPI_Datatype teeth, type;
    MPI_Type_create_indexed_block(PIECES, 1, places, MPI_INT, &teeth);
    MPI_Type_create_resized(teeth, 0, extent, &type);
    MPI_Type_free(&teeth);
    MPI_Type_commit(&type);
    return type;
}

static void exchange_combs(void)
{
    const int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int sent[MAX_RANKS * PIECES], combed[2 * MAX_RANKS * PIECES] = {0}, back[MAX_RANKS * PIECES] = {0};
    for (int index = 0; index < size * PIECES; index++)
        sent[index] = 1000 * rank + index + 1;
    MPI_Datatype type = comb(size, sizeof(int));
    MPI_Alltoall(sent, PIECES, MPI_INT, combed, 1, type, MPI_COMM_WORLD);
    for (int peer = 0; peer < size; peer++)
        EXPECT(combed[peer] == 1000 * peer + rank * PIECES + 1);
    MPI_Alltoall(combed, 1, type, back, PIECES, MPI_INT, MPI_COMM_WORLD);
    EXPECT(memcmp(sent, back, (size_t)size * PIECES * sizeof(int)) == 0);
    MPI_Type_free(&type);
}

/* Without memory for the diagnosis the call goes to the library, which takes it. All ranks agree anyway. */
static void make_mistake(MPI_Datatype first_ranks_type, bool may_be_refused)
{
    const int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int sent[MAX_RANKS], received[MAX_RANKS] = {0};
    for (int peer = 0; peer < size; peer++)
        sent[peer] = 100 * rank + peer + 1;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const bool is_refused =
        MPI_Alltoall(sent, 1, MPI_INT, received, 1, rank == 0 ? first_ranks_type : MPI_INT, MPI_COMM_WORLD) !=
        MPI_SUCCESS;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    int refusals = is_refused;
    MPI_Allreduce(MPI_IN_PLACE, &refusals, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    EXPECT(refusals == 0 || (may_be_refused && refusals == size));
    for (int peer = 0; peer < size; peer++)
        EXPECT(received[peer] == (is_refused ? 0 : 100 * peer + rank + 1));
}

static void access_file(void)
{
    const int rank = rank_in(MPI_COMM_WORLD), size = size_of(MPI_COMM_WORLD);
    int written[PIECES], read[PIECES] = {0}, first[MAX_RANKS] = {0};
    for (int piece = 0; piece < PIECES; piece++)
        written[piece] = 1000 * rank + piece + 1;
    MPI_File file;
    MPI_Request request;
    MPI_Datatype type = comb(size, (MPI_Aint)sizeof(int) * 2 * PIECES * size);
    EXPECT(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                         MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    MPI_File_write_all(file, written, PIECES, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all(file, 0, read, PIECES, MPI_INT, MPI_STATUS_IGNORE);
    EXPECT(memcmp(written, read, sizeof read) == 0);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_iread_at(file, 0, first, size, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int peer = 0; peer < size; peer++)
        EXPECT(first[peer] == 1000 * peer + 1);
    MPI_File_close(&file);
}

void work(void)
{
    exercise_one(ALLTOALL, MPI_COMM_WORLD, FEW, false);
    exercise_all(MPI_COMM_WORLD, SOME);
    exercise_one_block_calls(MPI_COMM_WORLD, FEW);
    exercise_one_block_calls(MPI_COMM_WORLD, 2 * SOME);
    use_communicators();
    call_without_blocking();
    exchange_combs();
    make_mistake(MPI_UNSIGNED, false);
    make_mistake(MPI_FLOAT, true);
    access_file();
}
