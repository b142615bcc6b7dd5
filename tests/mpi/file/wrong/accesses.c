/* Reads and writes whose arguments are wrong, alone or together. */
#include "file/wrong/wrong.h"

static const strided whole_file = {0, 1, 1};

static int part_of_an_etype(trial *t)
{
    view_strided(t->file, in_turn(1));
    return MPI_File_write_all(t->file, data, 6, t->odd ? MPI_BYTE : MPI_INT, MPI_STATUS_IGNORE);
}

static int part_of_a_derived_etype(trial *t)
{
    MPI_Datatype triple = spaced(3, 3, MPI_INT);
    SUCCEEDS(MPI_File_set_view(t->file, 0, triple, triple, "native", MPI_INFO_NULL));
    return MPI_File_read_at_all(t->file, t->rank, found, t->odd ? 4 : 3, MPI_INT, MPI_STATUS_IGNORE);
}

static int part_of_an_etype_in_a_split(trial *t)
{
    view_strided(t->file, in_turn(1));
    int code = MPI_File_write_at_all_begin(t->file, 0, data, 3, t->odd ? MPI_SHORT : MPI_INT);
    return code != MPI_SUCCESS ? code : MPI_File_write_at_all_end(t->file, data, MPI_STATUS_IGNORE);
}

/* On all ranks: a nonblocking call does not wait to hear from the others. */
static int part_of_an_etype_without_blocking(trial *t)
{
    MPI_Request request;
    view_strided(t->file, in_turn(1));
    int code = MPI_File_iwrite_all(t->file, data, 3, t->wrong ? MPI_SHORT : MPI_INT, &request);
    return code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int floats_in_a_view_of_ints(trial *t)
{
    view_strided(t->file, in_turn(1));
    return MPI_File_write_all(t->file, data, 4, t->odd ? MPI_FLOAT : MPI_INT, MPI_STATUS_IGNORE);
}

static int doubles_in_a_view_of_ints(trial *t)
{
    MPI_Datatype etype = t->wrong ? MPI_INT : MPI_BYTE;
    SUCCEEDS(MPI_File_set_view(t->file, 0, etype, etype, "native", MPI_INFO_NULL));
    return MPI_File_read_all(t->file, found, 2, t->rank == 1 ? MPI_DOUBLE : MPI_INT, MPI_STATUS_IGNORE);
}

static int all_write_the_same_place(trial *t)
{
    view_strided(t->file, whole_file);
    return MPI_File_write_at_all(t->file, t->wrong ? 0 : 4 * t->rank, data, 4, MPI_INT, MPI_STATUS_IGNORE);
}

static int neighbours_share_an_int(trial *t)
{
    view_strided(t->file, whole_file);
    return MPI_File_write_at_all(t->file, 4 * t->rank, data, 4 + t->odd, MPI_INT, MPI_STATUS_IGNORE);
}

/* Rank 2 writes between the others. */
static int first_and_last_share_an_int(trial *t)
{
    const int offsets[] = {0, 8, t->wrong ? 3 : 4};
    view_strided(t->file, whole_file);
    return MPI_File_write_at_all(t->file, offsets[t->rank], data, 4, MPI_INT, MPI_STATUS_IGNORE);
}

/* Rank 1 strides 4 ints where the others stride 3, and so meets rank 2 at its second. */
static int interleaved_views_collide(trial *t)
{
    view_strided(t->file, (strided){t->rank, 1, 3 + t->odd});
    return MPI_File_write_all(t->file, data, t->rank == 1 ? 2 : 8, MPI_INT, MPI_STATUS_IGNORE);
}

/* The twin reads. */
static int same_view_on_two_ranks(trial *t)
{
    view_strided(t->file, (strided){t->rank == 2 ? 2 : 0, 2, 4});
    if (!t->wrong)
        return MPI_File_read_all(t->file, found, 8, MPI_INT, MPI_STATUS_IGNORE);
    return MPI_File_write_all(t->file, data, 8, MPI_INT, MPI_STATUS_IGNORE);
}

static int negative_count(trial *t)
{
    return MPI_File_write_at_all(t->file, 8 * t->rank, data, t->odd ? -1 : 1, MPI_INT, MPI_STATUS_IGNORE);
}

static int negative_count_without_blocking(trial *t)
{
    MPI_Request request;
    int code = MPI_File_iread_at_all(t->file, 0, found, t->wrong ? -1 : 1, MPI_INT, &request);
    return code != MPI_SUCCESS ? code : MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int negative_offset(trial *t)
{
    return MPI_File_read_at_all(t->file, t->odd ? -4 : 0, found, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static int null_type(trial *t)
{
    view_strided(t->file, in_turn(1));
    return MPI_File_write_all(t->file, data, 1, t->odd ? MPI_DATATYPE_NULL : MPI_INT, MPI_STATUS_IGNORE);
}

static int uncommitted_type(trial *t)
{
    MPI_Datatype type;
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    return MPI_File_read_all(t->file, found, 1, t->odd ? type : committed(type), MPI_STATUS_IGNORE);
}

static int null_buffer(trial *t)
{
    view_strided(t->file, in_turn(1));
    int count = t->rank != 1 || t->wrong;
    return MPI_File_write_all(t->file, t->rank == 1 ? NULL : data, count, MPI_INT, MPI_STATUS_IGNORE);
}

static int write_to_read_only_file(trial *t)
{
    if (!t->wrong)
        return MPI_File_read_at_all(t->file, 4 * t->rank, found, 1, MPI_INT, MPI_STATUS_IGNORE);
    return MPI_File_write_at_all(t->file, 4 * t->rank, data, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static int write_shared_to_read_only_file(trial *t)
{
    return t->odd ? MPI_File_write_shared(t->file, data, 1, MPI_INT, MPI_STATUS_IGNORE) : MPI_SUCCESS;
}

static int write_ordered_to_read_only_file(trial *t)
{
    return t->wrong ? MPI_File_write_ordered(t->file, data, 1, MPI_INT, MPI_STATUS_IGNORE)
                    : MPI_File_read_ordered(t->file, found, 1, MPI_INT, MPI_STATUS_IGNORE);
}

static int read_from_write_only_file(trial *t)
{
    if (!t->wrong)
        return MPI_File_write_at_all(t->file, 4 * t->rank, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    return MPI_File_read_at_all(t->file, 4 * t->rank, found, 1, MPI_INT, MPI_STATUS_IGNORE);
}

/* The twin writes from the same memory. */
static int read_into_overlapping_memory(trial *t)
{
    MPI_Datatype type = spaced(2, t->rank == 1 ? 1 : 2, MPI_INT);
    view_strided(t->file, in_turn(1));
    if (!t->wrong)
        return MPI_File_write_all(t->file, data, 2, type, MPI_STATUS_IGNORE);
    return MPI_File_read_all(t->file, found, 2, type, MPI_STATUS_IGNORE);
}

const wrong_case access_cases[] = {
    WRITABLE(part_of_an_etype),
    WRITABLE(part_of_a_derived_etype),
    WRITABLE(part_of_an_etype_in_a_split),
    WRITABLE(part_of_an_etype_without_blocking),
    WRITABLE(floats_in_a_view_of_ints),
    WRITABLE(doubles_in_a_view_of_ints),
    WRITABLE(all_write_the_same_place),
    WRITABLE(neighbours_share_an_int),
    WRITABLE(first_and_last_share_an_int),
    WRITABLE(interleaved_views_collide),
    WRITABLE(same_view_on_two_ranks),
    WRITABLE(negative_count),
    WRITABLE(negative_count_without_blocking),
    WRITABLE(negative_offset),
    WRITABLE(null_type),
    WRITABLE(uncommitted_type),
    WRITABLE(null_buffer),
    OPENED(write_to_read_only_file, MPI_MODE_RDONLY),
    OPENED(write_shared_to_read_only_file, MPI_MODE_RDONLY),
    OPENED(write_ordered_to_read_only_file, MPI_MODE_RDONLY),
    OPENED(read_from_write_only_file, MPI_MODE_WRONLY),
    WRITABLE(read_into_overlapping_memory),
    {0},
};
