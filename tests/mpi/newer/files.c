/* The _c form of every access to a file. */
#include "newer/newer.h"

#ifdef HAVE_PMPI_BCAST_C
enum { RANKS = 3, WORDS = 2 };

static MPI_File file;
static MPI_Request request;
static int rank, data[WORDS];
static MPI_Offset step; /* accesses so far; each has WORDS ints of the rank's view */

static int word(int index)
{
    return 1000 * rank + 10 * (int)step + index;
}

static void before(bool writes, const char *call)
{
    set_context("%s", call);
    for (int i = 0; i < WORDS; i++)
        data[i] = writes ? word(i) : -1;
}

static void after(void)
{
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT(data[0] == word(0) && data[1] == word(1));
    step++;
}

#define DATA data, WORDS, MPI_INT
#define AT (step * WORDS)
#define ACCESS(writes, ...) (before(writes, #__VA_ARGS__), __VA_ARGS__, after())

/* A collective access follows each independent one, and must find the pointer where that has left it. */
#define AT_OWN_POINTER(way, writes)                                             \
    ACCESS(writes, MPI_File_##way##_all_c(file, DATA, MPI_STATUS_IGNORE));      \
    ACCESS(writes, MPI_File_##way##_c(file, DATA, MPI_STATUS_IGNORE));          \
    ACCESS(writes, rank ? MPI_File_##way##_all_c(file, DATA, MPI_STATUS_IGNORE) \
                        : MPI_File_##way##_all(file, DATA, MPI_STATUS_IGNORE)); \
    ACCESS(writes, MPI_File_i##way##_c(file, DATA, &request));                  \
    ACCESS(writes, MPI_File_##way##_all_begin_c(file, DATA),                    \
           MPI_File_##way##_all_end(file, data, MPI_STATUS_IGNORE));            \
    ACCESS(writes, MPI_File_i##way##_all_c(file, DATA, &request))

#define AT_OFFSETS(way, writes)                                                   \
    ACCESS(writes, MPI_File_##way##_at_all_c(file, AT, DATA, MPI_STATUS_IGNORE)); \
    ACCESS(writes, MPI_File_##way##_at_all_begin_c(file, AT, DATA),               \
           MPI_File_##way##_at_all_end(file, data, MPI_STATUS_IGNORE));           \
    ACCESS(writes, MPI_File_i##way##_at_all_c(file, AT, DATA, &request));         \
    ACCESS(writes, MPI_File_i##way##_at_c(file, AT, DATA, &request))

/* Only rank 0 accesses alone, so that the order in the file is known. */
#define AT_SHARED_POINTER(way, writes)                                            \
    ACCESS(writes, MPI_File_##way##_ordered_c(file, DATA, MPI_STATUS_IGNORE));    \
    ACCESS(writes, MPI_File_##way##_ordered_begin_c(file, DATA),                  \
           MPI_File_##way##_ordered_end(file, data, MPI_STATUS_IGNORE));          \
    meet_unseen();                                                                \
    if (rank == 0) {                                                              \
        ACCESS(writes, MPI_File_##way##_shared_c(file, DATA, MPI_STATUS_IGNORE)); \
        ACCESS(writes, MPI_File_i##way##_shared_c(file, DATA, &request));         \
    }

static void start_over(MPI_Offset displacement, MPI_Datatype filetype)
{
    MPI_File_sync(file);
    meet_unseen();
    MPI_File_sync(file);
    MPI_File_set_view(file, displacement, MPI_INT, filetype, "native", MPI_INFO_NULL);
    step = 0;
}

void large_file_calls(void)
{
    rank = rank_in(MPI_COMM_WORLD);
    request = MPI_REQUEST_NULL;
    MPI_File_open(MPI_COMM_WORLD, "large", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_Datatype interleaved;
    MPI_Type_create_resized(MPI_INT, 0, RANKS * sizeof(int), &interleaved);
    MPI_Type_commit(&interleaved);
    start_over(rank * (MPI_Offset)sizeof(int), interleaved);
    AT_OWN_POINTER(write, true);
    AT_OFFSETS(write, true);
    start_over(rank * (MPI_Offset)sizeof(int), interleaved);
    AT_OWN_POINTER(read, false);
    AT_OFFSETS(read, false);
    start_over(0, MPI_INT);
    AT_SHARED_POINTER(write, true)
    start_over(0, MPI_INT);
    AT_SHARED_POINTER(read, false)
    MPI_File_close(&file);
    MPI_Type_free(&interleaved);
}
#endif
