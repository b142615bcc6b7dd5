/* Counts and displacements that no int holds, right and wrong. On 2 ranks. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "newer/newer.h"

#ifdef HAVE_PMPI_BCAST_C
#define COUNTS(...) ((const MPI_Count[]){__VA_ARGS__})
#define PLACES(...) ((const MPI_Aint[]){__VA_ARGS__})

static const MPI_Count huge = (INT64_C(1) << 31) + 4099, beyond = INT64_C(1) << 32;

/* Only these bytes of a buffer are ever looked at, so the sender's other pages take no memory. */
static const MPI_Count marks[] = {
    0, 4099, INT64_C(1) << 30, INT32_MAX, INT64_C(1) << 31, (INT64_C(1) << 31) + 4098};

static unsigned char *reserve(MPI_Count bytes)
{
    void *memory =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(memory != MAP_FAILED);
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE);
    return memory;
}

static void mark(unsigned char *buffer, int first)
{
    for (int i = 0; i < LENGTH(marks); i++)
        buffer[marks[i]] = (unsigned char)(first + i);
}

static void expect_marks(const unsigned char *buffer, int first, int step)
{
    for (int i = 0; i < LENGTH(marks); i++)
        EXPECT(buffer[marks[i]] == first + step * i);
    EXPECT(buffer[huge] == 0);
}

static void read_huge_file(unsigned char *buffer, int rank)
{
    if (rank == 0) {
        const int descriptor = open("huge", O_CREAT | O_WRONLY, 0600);
        for (int i = 0; i < LENGTH(marks); i++)
            EXPECT(pwrite(descriptor, &(char){(char)(70 + i)}, 1, marks[i]) == 1);
        close(descriptor);
    }
    meet_unseen();
    MPI_File file;
    MPI_Status status;
    MPI_Count moved;
    MPI_File_open(MPI_COMM_WORLD, "huge", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    MPI_File_read_at_all_c(file, 0, buffer, rank * huge, MPI_BYTE, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &moved);
    EXPECT(moved == rank * huge);
    MPI_File_close(&file);
}

/* All data goes to rank 1. */
void past_int_max(void)
{
    const int rank = rank_in(MPI_COMM_WORLD);
    unsigned char *space = reserve(beyond + huge + 1), *buffer = space + beyond, unused;
    set_context("MPI_Alltoallv_c");
    mark(buffer, rank ? 0 : 10);
    MPI_Alltoallv_c(space, COUNTS(0, rank ? 0 : huge), PLACES(0, beyond), MPI_UINT8_T, space,
                    COUNTS(rank ? huge : 0, 0), PLACES(beyond, 0), MPI_UINT8_T, MPI_COMM_WORLD);
    expect_marks(buffer, 10, 1);
    set_context("MPI_Reduce_scatter_c");
    MPI_Reduce_scatter_c(rank ? MPI_IN_PLACE : buffer, rank ? buffer : &unused, COUNTS(0, huge), MPI_UINT8_T,
                         MPI_SUM, MPI_COMM_WORLD);
    expect_marks(buffer, rank ? 20 : 10, rank ? 2 : 1);
    set_context("MPI_Reduce_c");
    MPI_Reduce_c(rank ? MPI_IN_PLACE : buffer, buffer, huge, MPI_UINT8_T, MPI_SUM, 1, MPI_COMM_WORLD);
    expect_marks(buffer, rank ? 30 : 10, rank ? 3 : 1);
    set_context("MPI_Bcast_c");
    mark(buffer, rank ? 0 : 10);
    MPI_Bcast_c(buffer, huge, MPI_UINT8_T, 0, MPI_COMM_WORLD);
    expect_marks(buffer, 10, 1);
    mark(buffer, rank ? 0 : 10);
    set_context("MPI_Allgather_c");
    mark(space, 10);
    MPI_Allgather_c(space, rank * huge, MPI_UINT8_T, buffer, rank * huge, MPI_UINT8_T, MPI_COMM_SELF);
    expect_marks(buffer, 10, 1);
    set_context("MPI_File_read_at_all_c");
    read_huge_file(buffer, rank);
    expect_marks(buffer, rank ? 70 : 10, 1);
    munmap(space, (size_t)(beyond + huge + 1));
}

static void expect_class(int result, int expected)
{
    MPI_Error_class(result, &result);
    EXPECT(result == expected);
}

/* The checks keep every buffer from being touched. */
void wrong_large_calls(void)
{
    const int rank = rank_in(MPI_COMM_WORLD), ones[] = {1, 1}, places[] = {0, 1};
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int *in = (int *)reserve(16 * beyond), *out = in + beyond;
    expect_class(rank ? MPI_Alltoallv_c(out, COUNTS(beyond + 1, 1), PLACES(0, 1), MPI_INT, in, COUNTS(1, 1),
                                        PLACES(0, 1), MPI_INT, comm)
                      : MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, comm),
                 MPI_ERR_COUNT);
    expect_class(MPI_Scatterv_c(out, COUNTS(huge, 1), PLACES(0, (int32_t)huge), MPI_CHAR, in, rank ? 1 : huge,
                                MPI_CHAR, 0, comm),
                 MPI_ERR_ARG);
    expect_class(MPI_Bcast_c(in, rank ? -beyond : 1, MPI_INT, 0, comm), MPI_ERR_COUNT);
    expect_class(MPI_Reduce_scatter_c(out, in, COUNTS(1, rank ? INT64_MAX / 2 : 1), MPI_INT, MPI_SUM, comm),
                 MPI_ERR_COUNT);
    expect_class(MPI_Gatherv_c(out, 1, MPI_INT, in, COUNTS(1, 1), PLACES(0, INT64_MAX / 2), MPI_INT, 1, comm),
                 MPI_ERR_ARG);
    munmap(in, (size_t)(16 * beyond));
}
#endif
