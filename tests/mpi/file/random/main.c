/* Random collective reads and writes against a serial model of the file.
 *
 *     mpiexec -n RANKS random_access SEED FIRST_CASE CASES
 *
 * A case is one file, with several views and several accesses through each. It depends only on the seed, its
 * number and the number of ranks, so one that fails can be run alone.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file/random/filetype.h"
#include "file/random/trial.h"

enum { VIEWS_PER_FILE = 3, ACCESSES_PER_VIEW = 3 };

/* The world, the world in another order, or one of two parts of it. */
static MPI_Comm roll_communicator(dice *shared, int *colour)
{
    int order[MAX_RANKS], kind = roll(shared, 0, 3);
    roll_order(shared, RANKS, order);
    *colour = kind == 0 && order[RANK] < RANKS / 3;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, *colour, kind < 2 ? order[RANK] : RANK, &comm);
    return comm;
}

static MPI_Info roll_hints(dice *shared)
{
    static const struct {
        const char *key, *values[3];
    } hints[] = {{"cb_nodes", {"1", "2", "100"}},
                 {"cb_buffer_size", {"4096", "10000", "1048576"}},
                 {"striping_unit", {"512", "3000", "65536"}}};
    MPI_Info info;
    MPI_Info_create(&info);
    for (int i = 0; i < LENGTH(hints); i++)
        if (one_in(shared, 3))
            MPI_Info_set(info, hints[i].key, hints[i].values[roll(shared, 0, 2)]);
    return info;
}

/* Many reads go past the end of a file this short. */
static void open_with_noise(modelled_file *file, dice *shared)
{
    file->length = one_in(shared, 4) ? 0 : (size_t)roll(shared, 1, 1 << roll(shared, 8, 18));
    file->bytes = allocate(file->length, 1);
    roll_bytes(shared, file->length, file->bytes);
    if (rank_in(file->comm) == 0)
        put_file(file->name, file->bytes, file->length);
    MPI_Barrier(file->comm);
    MPI_Info info = roll_hints(shared);
    SUCCEEDS(MPI_File_open(file->comm, file->name, MPI_MODE_RDWR, info, &file->handle));
    MPI_Info_free(&info);
}

static int set_view(MPI_File handle, const view_set *views, const view *mine)
{
    return MPI_File_set_view(handle, mine->displacement, views->byte_etype ? MPI_BYTE : views->unit.handle,
                             mine->filetype.handle, "native", MPI_INFO_NULL);
}

/* Asks only what collshim leaves to the library: offsets and positions, over two elements of the filetype. */
static bool library_follows(MPI_File handle, const view_set *views, const view *mine)
{
    if (set_view(handle, views, mine) != MPI_SUCCESS)
        return false;
    const MPI_Offset bytes = 2 * mine->filetype.size, etype_size = views->byte_etype ? 1 : views->unit.size;
    MPI_Offset *offsets = view_offsets(mine, 0, (size_t)bytes), offset, position;
    bool follows = true;
    for (MPI_Offset etype = 0; follows && etype * etype_size < bytes; etype += 1 + bytes / etype_size / 500) {
        MPI_File_get_byte_offset(handle, etype, &offset);
        MPI_File_seek(handle, etype, MPI_SEEK_SET);
        MPI_File_get_position(handle, &position);
        follows = offset == offsets[etype * etype_size] && position == etype;
    }
    free(offsets);
    return follows;
}

static bool library_follows_all(const modelled_file *file)
{
    MPI_File alone;
    SUCCEEDS(MPI_File_open(MPI_COMM_SELF, file->name, MPI_MODE_RDWR, MPI_INFO_NULL, &alone));
    int follows = library_follows(alone, &file->views, &file->views.of[rank_in(file->comm)]);
    SUCCEEDS(MPI_File_close(&alone));
    MPI_Allreduce(MPI_IN_PLACE, &follows, 1, MPI_INT, MPI_LAND, file->comm);
    return follows;
}

static void try_view(modelled_file *file, dice shared, const char *name)
{
    view_set *views = &file->views;
    roll_views(&shared, size_of(file->comm), views);
    while (LIBRARY_MISREADS_FILETYPES && !library_follows_all(file)) {
        free_views(views);
        roll_views(&shared, size_of(file->comm), views);
    }
    const view *mine = &views->of[rank_in(file->comm)];
    set_context("%s: views: %s, here %s", name, views->kind, mine->filetype.spelling);
    SUCCEEDS(set_view(file->handle, views, mine));
    memset(file->pointers, 0, sizeof file->pointers);
    for (int access = 0; access < ACCESSES_PER_VIEW; access++)
        try_access(file, dice_for(shared, access), name);
    free_views(views);
}

static void run_case(dice seed, long long number)
{
    dice shared = dice_for(seed, number);
    int colour;
    modelled_file file = {.comm = roll_communicator(&shared, &colour)};
    snprintf(file.name, sizeof file.name, "random-%lld-%d", number, colour);
    shared = dice_for(shared, colour);
    open_with_noise(&file, &shared);
    for (int nth = 0; nth < VIEWS_PER_FILE; nth++) {
        char name[96];
        snprintf(name, sizeof name, "seed %llu, case %lld, view %d, on %d ranks",
                 (unsigned long long)seed.state, number, nth, size_of(file.comm));
        try_view(&file, dice_for(shared, nth), name);
    }
    SUCCEEDS(MPI_File_close(&file.handle));
    if (rank_in(file.comm) == 0) {
        expect_file(file.name, file.bytes, file.length);
        remove(file.name);
    }
    free(file.bytes);
    MPI_Comm_free(&file.comm);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    if (argc != 4)
        fail("usage: %s SEED FIRST_CASE CASES", argv[0]);
    dice seed = {(uint64_t)parse_number(argv[1])};
    long long first = parse_number(argv[2]), count = parse_number(argv[3]);
    for (long long number = first; number < first + count; number++)
        run_case(seed, number);
    MPI_Barrier(MPI_COMM_WORLD);
    if (RANK == 0)
        printf("ok %lld cases\n", count);
    return MPI_Finalize();
}
