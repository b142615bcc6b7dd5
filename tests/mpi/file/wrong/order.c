/* Calls that come too early, or that the ranks make in different orders. A pending access always reads into
 * `scratch`, so that the file and `found` show what the call under test did. */
#include <pthread.h>
#include <unistd.h>

#include "file/wrong/wrong.h"

#define RESET_VIEW() MPI_File_set_view(t->file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL)
#define WRITE_AN_INT() MPI_File_write_at_all(t->file, 4 * t->rank, data, 1, MPI_INT, MPI_STATUS_IGNORE)

static int scratch[CAPACITY];

/* Starts a read, which is left pending where `stays` and else complete. */
static MPI_Request start_read(const trial *t, bool collective, bool stays)
{
    MPI_Request request;
    SUCCEEDS(
        (collective ? MPI_File_iread_at_all : MPI_File_iread_at)(t->file, 0, scratch, 1, MPI_INT, &request));
    if (!stays)
        SUCCEEDS(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return request;
}

static int then_wait(int code, MPI_Request *request)
{
    SUCCEEDS(MPI_Wait(request, MPI_STATUS_IGNORE));
    return code;
}

static void begin_split(const trial *t)
{
    SUCCEEDS(MPI_File_read_all_begin(t->file, scratch, 1, MPI_INT));
    if (!t->wrong)
        SUCCEEDS(MPI_File_read_all_end(t->file, scratch, MPI_STATUS_IGNORE));
}

static int then_end_split(int code, const trial *t)
{
    if (t->wrong)
        SUCCEEDS(MPI_File_read_all_end(t->file, scratch, MPI_STATUS_IGNORE));
    return code;
}

static int set_view_before_wait(trial *t)
{
    MPI_Request request = start_read(t, false, t->odd);
    return then_wait(RESET_VIEW(), &request);
}

static int set_view_before_collective_wait(trial *t)
{
    MPI_Request request = start_read(t, true, t->wrong);
    return then_wait(RESET_VIEW(), &request);
}

/* Completing the later request must not count for the earlier one. */
static int set_view_with_one_of_two_pending(trial *t)
{
    MPI_Request request = start_read(t, false, t->odd);
    start_read(t, false, false);
    return then_wait(RESET_VIEW(), &request);
}

static int set_view_inside_a_split(trial *t)
{
    begin_split(t);
    return then_end_split(RESET_VIEW(), t);
}

static int close_before_wait(trial *t)
{
    MPI_Request request = start_read(t, false, t->odd);
    return then_wait(MPI_File_close(&t->file), &request);
}

static int close_inside_a_split(trial *t)
{
    begin_split(t);
    return then_end_split(MPI_File_close(&t->file), t);
}

static int write_inside_a_split(trial *t)
{
    begin_split(t);
    return then_end_split(WRITE_AN_INT(), t);
}

static int split_inside_a_split(trial *t)
{
    begin_split(t);
    int code = MPI_File_write_at_all_begin(t->file, 4 * t->rank, data, 1, MPI_INT);
    if (code == MPI_SUCCESS)
        SUCCEEDS(MPI_File_write_at_all_end(t->file, data, MPI_STATUS_IGNORE));
    return then_end_split(code, t);
}

static int read_against_write(trial *t)
{
    if (t->odd)
        return MPI_File_read_at_all(t->file, 4, found, 1, MPI_INT, MPI_STATUS_IGNORE);
    return WRITE_AN_INT();
}

static int set_view_against_write(trial *t)
{
    if (t->odd)
        return RESET_VIEW();
    return WRITE_AN_INT();
}

static int split_against_whole(trial *t)
{
    if (t->odd)
        return MPI_File_write_at_all_begin(t->file, 4, data, 1, MPI_INT);
    return WRITE_AN_INT();
}

/* The remaining cases cannot go on after their error. */

static int nonblocking_against_blocking(trial *t)
{
    MPI_Request request;
    if (t->odd)
        return then_wait(MPI_File_iread_at_all(t->file, 0, scratch, 1, MPI_INT, &request), &request);
    return MPI_File_read_at_all(t->file, 0, found, 1, MPI_INT, MPI_STATUS_IGNORE);
}

/* In the twin, rank 1 joins with nothing to write. */
static int one_rank_skips_the_write(trial *t)
{
    if (!t->odd)
        SUCCEEDS(MPI_File_write_at_all(t->file, 4 * t->rank, data, t->rank != 1, MPI_INT, MPI_STATUS_IGNORE));
    return MPI_File_close(&t->file);
}

static int one_rank_skips_set_view(trial *t)
{
    if (!t->odd)
        SUCCEEDS(RESET_VIEW());
    return MPI_File_close(&t->file);
}

static int one_rank_syncs(trial *t)
{
    if (t->odd)
        return MPI_File_sync(t->file);
    return WRITE_AN_INT();
}

static int one_rank_finalizes(trial *t)
{
    if (t->odd)
        _exit(MPI_Finalize());
    return WRITE_AN_INT();
}

static void *write_from_a_thread(void *argument)
{
    const trial *t = argument;
    SUCCEEDS(WRITE_AN_INT());
    return NULL;
}

/* Rank 1's first thread cannot leave its call, since the other ranks never come. */
static int two_threads_write(trial *t)
{
    pthread_t threads[2];
    if (t->wrong && !t->odd)
        pause();
    for (int i = 0; i < 2; i++) {
        EXPECT(pthread_create(&threads[i], NULL, write_from_a_thread, t) == 0);
        if (!t->wrong)
            pthread_join(threads[i], NULL);
    }
    if (t->wrong)
        pause();
    return MPI_SUCCESS;
}

static int one_rank_never_comes(trial *t)
{
    if (t->odd)
        pause();
    return WRITE_AN_INT();
}

const wrong_case order_cases[] = {
    WRITABLE(set_view_before_wait),
    WRITABLE(set_view_before_collective_wait),
    WRITABLE(set_view_with_one_of_two_pending),
    WRITABLE(set_view_inside_a_split),
    WRITABLE(close_before_wait),
    WRITABLE(close_inside_a_split),
    WRITABLE(write_inside_a_split),
    WRITABLE(split_inside_a_split),
    WRITABLE(read_against_write),
    WRITABLE(set_view_against_write),
    WRITABLE(split_against_whole),
    WRITABLE(nonblocking_against_blocking),
    WRITABLE(one_rank_skips_the_write),
    WRITABLE(one_rank_skips_set_view),
    WRITABLE(one_rank_syncs),
    WRITABLE(one_rank_finalizes),
    WRITABLE(two_threads_write),
    WRITABLE(one_rank_never_comes),
    {0},
};
