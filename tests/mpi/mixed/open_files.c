/* Opening and closing files, their views and their pointers. A file has its whole length from the start.
 * Under one set of views, either each rank has words of its own, or all ranks only read. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "mixed/mixed.h"

enum { MAX_DISPLACEMENT = 16 };

static int leader_of(const shared_file *file)
{
    return __builtin_ctzll(file->members);
}

static void set_view(const shared_file *file)
{
    const view *mine = &file->views[program.me];
    MPI_Datatype filetype =
        mine->block == mine->period ? MPI_UNSIGNED : spaced(mine->block, mine->period, MPI_UNSIGNED);
    announce("MPI_File_set_view of %s: %d words of %d, from %d", file->name, mine->block, mine->period,
             mine->first);
    SUCCEEDS(MPI_File_set_view(file->handle, mine->first * (MPI_Offset)sizeof(unsigned), MPI_UNSIGNED,
                               filetype, "native", MPI_INFO_NULL));
    if (filetype != MPI_UNSIGNED)
        MPI_Type_free(&filetype);
}

/* The members' blocks interleave, or each member has one stretch. `visible` is a multiple of every block. */
static void roll_views(shared_file *file)
{
    const int count = __builtin_popcountll(file->members);
    const int displacement = roll(&program.shared, 0, MAX_DISPLACEMENT);
    const bool interleaves = !one_in(&program.shared, 3);
    const int block = interleaves ? roll_divisor(&program.shared, file->visible) : file->visible;
    int order[MAX_RANKS], next = 0;
    roll_order(&program.shared, count, order);
    file->views_overlap = !OVERLAPPING_READS_ARE_WRONG && one_in(&program.shared, 5);
    EACH_RANK (rank, file->members) {
        const int place = file->views_overlap ? order[next++] / 2 : order[next++];
        file->views[rank] = (view){displacement + place * block, block, interleaves ? count * block : block};
        file->pointers[rank] = 0;
    }
    if (has(file->members, program.me))
        set_view(file);
}

static void open_on(shared_file *file, communicator *comm)
{
    static const int sizes[] = {24, 360, 3600, 36000};
    prepare_to_construct();
    const bool is_member = enter(comm);
    *file = (shared_file){.members = comm->members,
                          .visible = sizes[roll(&program.shared, 0, LENGTH(sizes) - 1)]};
    snprintf(file->name, sizeof file->name, "mixed-%lld-%d.dat", program.seed, program.step);
    file->length = (size_t)file->visible * (size_t)comm->groups[0].size + MAX_DISPLACEMENT;
    file->content = allocate(file->length, sizeof(unsigned));
    roll_bytes(&program.shared, file->length * sizeof(unsigned), (unsigned char *)file->content);
    if (is_member) {
        if (program.me == leader_of(file))
            put_file(file->name, file->content, file->length * sizeof(unsigned));
        meet(file->members);
        announce("MPI_File_open of %s on communicator %d", file->name, comm->number);
        begin_copy(COPY_BY_LIBRARY);
        SUCCEEDS(MPI_File_open(comm->handle, file->name, MPI_MODE_RDWR, MPI_INFO_NULL, &file->handle));
        end_copy(comm->attribute);
    }
    roll_views(file);
}

static void close_and_verify(shared_file *file)
{
    complete_accesses(file);
    if (has(file->members, program.me)) {
        announce("MPI_File_close of %s", file->name);
        SUCCEEDS(MPI_File_close(&file->handle));
        meet(file->members);
    }
    if (program.me == leader_of(file)) {
        announce("comparing %s", file->name);
        expect_file(file->name, file->content, file->length * sizeof(unsigned));
        EXPECT(unlink(file->name) == 0);
    }
    free(file->content);
    file->members = 0;
}

void close_files(void)
{
    for (int i = 0; i < MAX_FILES; i++)
        if (program.files[i].members)
            close_and_verify(&program.files[i]);
}

shared_file *roll_file(void)
{
    shared_file *file = &program.files[one_in(&program.shared, 4)];
    if (!file->members)
        open_on(file, roll_intracommunicator());
    return file;
}

void step_open_or_close(void)
{
    shared_file *file = &program.files[roll(&program.shared, 0, MAX_FILES - 1)];
    if (file->members)
        close_and_verify(file);
    else
        open_on(file, roll_intracommunicator());
}

/* Words change hands, which takes a sync, a barrier and a sync. */
void step_view(void)
{
    shared_file *file = roll_file();
    for (shared_file *each = program.files; each < program.files + MAX_FILES; each++)
        if (each == file || SYNC_NEEDS_ALL_FILES_IDLE)
            complete_accesses(each);
    prepare_to_construct();
    if (has(file->members, program.me)) {
        announce("MPI_File_sync of %s", file->name);
        SUCCEEDS(MPI_File_sync(file->handle));
        meet(file->members);
        announce("second MPI_File_sync of %s", file->name);
        SUCCEEDS(MPI_File_sync(file->handle));
    }
    roll_views(file);
}

void step_seek(void)
{
    shared_file *file = roll_file();
    settle_pointers(file);
    const rank_set ranks = roll_subset(file->members);
    EACH_RANK (rank, ranks) {
        const int from = file->pointers[rank], to = roll(&program.shared, 0, file->visible - 1);
        file->pointers[rank] = to;
        if (rank != program.me)
            continue;
        const bool is_relative = one_in(&program.own, 2);
        announce("MPI_File_seek in %s from %d to %d%s", file->name, from, to,
                 is_relative ? ", relative" : "");
        SUCCEEDS(MPI_File_seek(file->handle, is_relative ? to - from : to,
                               is_relative ? MPI_SEEK_CUR : MPI_SEEK_SET));
        expect_position(file->handle, to);
    }
}
