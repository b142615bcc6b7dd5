/* Views that are illegal, or that the ranks do not agree on. */
#include "file/wrong/wrong.h"

#define SET_VIEW(displacement, etype, filetype) \
    MPI_File_set_view(t->file, displacement, etype, filetype, "native", MPI_INFO_NULL)

static MPI_Datatype blocks_of(MPI_Datatype type, int count, const int *lengths, const int *displacements)
{
    MPI_Datatype blocks;
    MPI_Type_indexed(count, lengths, displacements, type, &blocks);
    return committed(blocks);
}

/* Two ints, `stride` bytes apart, with an extent of `extent` bytes. */
static MPI_Datatype two_ints(MPI_Aint stride, MPI_Aint extent)
{
    MPI_Datatype both, resized;
    MPI_Type_create_hvector(2, 1, stride, MPI_INT, &both);
    MPI_Type_create_resized(both, 0, extent, &resized);
    return committed(resized);
}

static int datareps_differ(trial *t)
{
    return MPI_File_set_view(t->file, 0, MPI_INT, MPI_INT, t->odd ? "external32" : "native", MPI_INFO_NULL);
}

static int etype_extents_differ(trial *t)
{
    MPI_Datatype etype = t->odd ? MPI_DOUBLE : MPI_INT;
    return SET_VIEW(0, etype, etype);
}

static int etype_padding_differs(trial *t)
{
    MPI_Datatype etype = spaced(1, t->odd ? 3 : 2, MPI_INT);
    return SET_VIEW(0, etype, etype);
}

static int etypes_differ_at_equal_extent(trial *t)
{
    MPI_Datatype etype = t->odd ? MPI_FLOAT : t->rank == 2 ? spaced(1, 1, MPI_INT) : MPI_INT;
    return SET_VIEW(0, etype, etype);
}

static int ordered_with_other_displacements(trial *t)
{
    SUCCEEDS(SET_VIEW(t->odd ? 8 : 4, MPI_INT, MPI_INT));
    return MPI_File_write_ordered(t->file, data, 2, MPI_INT, MPI_STATUS_IGNORE);
}

static int ordered_with_other_filetypes(trial *t)
{
    SUCCEEDS(SET_VIEW(0, MPI_INT, spaced(1, t->odd ? 3 : 2, MPI_INT)));
    return MPI_File_read_ordered(t->file, found, 2, MPI_INT, MPI_STATUS_IGNORE);
}

static int seek_shared_with_other_views(trial *t)
{
    SUCCEEDS(SET_VIEW(t->odd ? 8 : 4, MPI_INT, MPI_INT));
    return MPI_File_seek_shared(t->file, 2, MPI_SEEK_SET);
}

static int write_shared_with_other_views(trial *t)
{
    SUCCEEDS(SET_VIEW(t->odd ? 8 : 4, MPI_INT, MPI_INT));
    return t->rank == 1 ? MPI_File_write_shared(t->file, data, 2, MPI_INT, MPI_STATUS_IGNORE) : MPI_SUCCESS;
}

static int negative_view_displacement(trial *t)
{
    return SET_VIEW(t->odd ? -4 : 0, MPI_INT, MPI_INT);
}

static int negative_in_filetype(trial *t)
{
    return SET_VIEW(16, MPI_INT, blocks_of(MPI_INT, 2, INTS(1, 1), INTS(t->odd ? -1 : 0, 2)));
}

static int decreasing_in_filetype(trial *t)
{
    return SET_VIEW(0, MPI_INT, blocks_of(MPI_INT, 3, INTS(1, 1, 1), INTS(0, t->odd ? 6 : 2, 4)));
}

static int decreasing_in_read_only_file(trial *t)
{
    return SET_VIEW(0, MPI_INT, blocks_of(MPI_INT, 2, INTS(1, 1), INTS(t->odd ? 6 : 2, 4)));
}

/* Each column ascends, but the second starts before the first ends. */
static int transposing_filetype(trial *t)
{
    MPI_Datatype columns;
    MPI_Type_contiguous(2, two_ints(8, t->odd ? 4 : 12), &columns);
    return SET_VIEW(0, MPI_INT, committed(columns));
}

static int decreasing_in_etype(trial *t)
{
    MPI_Datatype etype = blocks_of(MPI_INT, 2, INTS(1, 1), t->odd ? INTS(1, 0) : INTS(0, 1));
    return SET_VIEW(0, etype, etype);
}

static int filetype_of_part_etypes(trial *t)
{
    MPI_Datatype etype = spaced(2, 2, MPI_INT);
    return SET_VIEW(0, etype, spaced(t->odd ? 3 : 4, 8, MPI_INT));
}

static int filetype_of_other_types(trial *t)
{
    MPI_Datatype etype = t->wrong ? MPI_INT : MPI_BYTE;
    return SET_VIEW(0, etype, spaced(2, 4, t->rank == 1 ? MPI_DOUBLE : MPI_INT));
}

static int filetype_overlaps(trial *t)
{
    return SET_VIEW(0, MPI_INT, blocks_of(MPI_INT, 2, INTS(3, 2), INTS(0, t->odd ? 2 : 3)));
}

static int filetype_overlaps_in_write_only_file(trial *t)
{
    return SET_VIEW(0, MPI_INT, blocks_of(MPI_INT, 2, INTS(1, 1), INTS(1, t->odd ? 1 : 2)));
}

static int etype_overlaps(trial *t)
{
    MPI_Datatype etype = two_ints(t->odd ? 2 : 4, 8);
    return SET_VIEW(0, etype, etype);
}

/* One element alone is sound, so either call may be the one that is refused. */
static int filetype_overlaps_its_next_element(trial *t)
{
    int code = SET_VIEW(40 * t->rank, MPI_INT, spaced(3, t->odd ? 2 : 3, MPI_INT));
    return code != MPI_SUCCESS ? code : MPI_File_write_all(t->file, data, 6, MPI_INT, MPI_STATUS_IGNORE);
}

static int current_outside_sequential_mode(trial *t)
{
    return SET_VIEW(t->odd ? MPI_DISPLACEMENT_CURRENT : 0, MPI_INT, MPI_INT);
}

static int sequential_mode_without_current(trial *t)
{
    return SET_VIEW(t->odd ? 0 : MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT);
}

static int hole_between_blocks(trial *t)
{
    return SET_VIEW(0, MPI_INT, two_ints(t->odd ? 6 : 8, 16));
}

static int hole_at_the_end(trial *t)
{
    return SET_VIEW(0, t->wrong ? MPI_INT : MPI_BYTE, two_ints(4, t->rank == 1 ? 10 : 12));
}

static int null_datarep(trial *t)
{
    return MPI_File_set_view(t->file, 0, MPI_INT, MPI_INT, t->odd ? NULL : "native", MPI_INFO_NULL);
}

static int null_etype(trial *t)
{
    return SET_VIEW(0, t->odd ? MPI_DATATYPE_NULL : MPI_INT, MPI_INT);
}

static int null_filetype(trial *t)
{
    return SET_VIEW(0, MPI_INT, t->odd ? MPI_DATATYPE_NULL : MPI_INT);
}

static int uncommitted_filetype(trial *t)
{
    MPI_Datatype filetype;
    MPI_Type_vector(2, 1, 3, MPI_INT, &filetype);
    return SET_VIEW(0, MPI_INT, t->odd ? filetype : committed(filetype));
}

const wrong_case view_cases[] = {
    WRITABLE(datareps_differ),
    WRITABLE(etype_extents_differ),
    WRITABLE(etype_padding_differs),
    WRITABLE(etypes_differ_at_equal_extent),
    WRITABLE(ordered_with_other_displacements),
    WRITABLE(ordered_with_other_filetypes),
    WRITABLE(seek_shared_with_other_views),
    WRITABLE(write_shared_with_other_views),
    WRITABLE(negative_view_displacement),
    WRITABLE(negative_in_filetype),
    WRITABLE(decreasing_in_filetype),
    OPENED(decreasing_in_read_only_file, MPI_MODE_RDONLY),
    WRITABLE(transposing_filetype),
    WRITABLE(decreasing_in_etype),
    WRITABLE(filetype_of_part_etypes),
    WRITABLE(filetype_of_other_types),
    WRITABLE(filetype_overlaps),
    OPENED(filetype_overlaps_in_write_only_file, MPI_MODE_WRONLY),
    WRITABLE(etype_overlaps),
    WRITABLE(filetype_overlaps_its_next_element),
    WRITABLE(current_outside_sequential_mode),
    OPENED(sequential_mode_without_current, MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL),
    WRITABLE(hole_between_blocks),
    WRITABLE(hole_at_the_end),
    WRITABLE(null_datarep),
    WRITABLE(null_etype),
    WRITABLE(null_filetype),
    WRITABLE(uncommitted_filetype),
    {0},
};
