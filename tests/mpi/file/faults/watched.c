/* Which ranks touch the file, where, and in what portions. */
#include <linux/magic.h>
#include <stdio.h>

#include "file/faults/faults.h"

enum { RUN = 3, COUNT = STRIPES * STRIPE_BYTES / 4 / 4 };

/* Whichever rank wrote must flush. */
void sync_flushes(void)
{
    MPI_File file = create_file(__func__);
    view_strided(file, in_turn(RUN));
    disk_watch(__func__, (disk_state){0});
    write_strided(file, ALL, in_turn(RUN), 0, 3000);
    disk.flushes = 0;
    SUCCEEDS(MPI_File_sync(file));
    EXPECT(disk.transfers == 0 || disk.flushes > 0);
    EXPECT(total(disk.transfers) > 0);
    close_file(&file);
}

/* Not even with what they held a moment ago. */
void holes_are_not_written(void)
{
    const strided mine = {RUN * RANK, RUN, RUN * RANKS + 1};
    put_numbers(__func__, 20000);
    MPI_File file = open_file(__func__, MPI_MODE_RDWR);
    view_strided(file, mine);
    disk_watch(__func__, (disk_state){0});
    write_strided(file, ALL, mine, 0, 3000);
    EXPECT(total((int)disk.bytes) == 3000 * RANKS * (int)sizeof(int));
    close_file(&file);
    expect_numbers(__func__, 20000);
}

void no_lock_without_holes(void)
{
    const strided mine = {(MPI_Offset)RANK * 1000, 1, 1};
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    disk_watch(__func__, (disk_state){0});
    for (int i = 0; i < 10; i++)
        write_strided(file, ALL, mine, 100 * i, 100);
    EXPECT(total(disk.transfers) > 0 && disk.lock_calls == 0);
    close_file(&file);
}

/* One lock for each rank and call, however many rounds. In the second call another's lock passes. */
void locked_with_holes(void)
{
    MPI_File file = create_file(__func__);
    view_strided(file, in_turn(RUN));
    for (int busy = 0; busy < 2; busy++) {
        disk_watch(__func__, (disk_state){.busy_locks = busy && RANK == 1});
        write_strided(file, AT_ALL, in_turn(RUN), 0, COUNT / 8);
        EXPECT(disk.locked_writes == disk.transfers && disk.lock_calls == 2 + disk.busy_locks);
    }
    close_file(&file);
}

/* Only one rank sees the file system so, and only while the file is opened. */
static void use_file_system(const char *name, disk_state state)
{
    put_numbers(name, 0);
    disk_watch(name, RANK == 1 ? state : (disk_state){0});
    MPI_File file = open_file(name, MPI_MODE_RDWR);
    disk_watch(name, (disk_state){0});
    view_strided(file, in_turn(RUN));
    write_strided(file, ALL, in_turn(RUN), 0, 30);
    MPI_Barrier(MPI_COMM_WORLD);
    read_strided(file, AT_ALL, in_turn(RUN), 0, 30);
    close_file(&file);
    expect_numbers(name, 30 * RANKS);
}

void on_nfs(void)
{
    use_file_system(__func__, (disk_state){.file_system = NFS_SUPER_MAGIC});
}

void on_fuse(void)
{
    use_file_system(__func__, (disk_state){.file_system = 0x65735546});
}

void on_daos(void)
{
    use_file_system(__func__, (disk_state){.file_system = 0xda05ad10});
}

void on_pvfs2(void)
{
    use_file_system(__func__, (disk_state){.file_system = 0x20030528});
}

void without_blocks(void)
{
    use_file_system(__func__, (disk_state){.file_system = DEBUGFS_MAGIC, .has_no_blocks = true});
}

void in_memory(void)
{
    use_file_system(__func__, (disk_state){.file_system = TMPFS_MAGIC, .has_no_blocks = true});
}

static void print_use(const char *name, const char *way)
{
    int aggregators = total(disk.transfers > 0), longest = (int)disk.longest;
    MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    int transfers = total(disk.transfers);
    if (RANK == 0)
        printf("%s %s: %d aggregators, %d calls, longest %d\n", name, way, aggregators, transfers, longest);
}

/* Closes the file. */
static void watch_accesses(const char *name, MPI_File *file)
{
    disk_watch(name, (disk_state){0});
    write_strided(*file, ALL, in_turn(RUN), 0, COUNT);
    print_use(name, "write");
    disk_watch(name, (disk_state){0});
    read_strided(*file, AT_ALL, in_turn(RUN), 0, COUNT);
    print_use(name, "read");
    close_file(file);
    expect_numbers(name, COUNT * RANKS);
}

static MPI_Info hints(const char *nodes, const char *buffer_size)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_nodes", nodes);
    MPI_Info_set(info, "cb_buffer_size", buffer_size);
    return info;
}

/* Frees `info`. */
static MPI_File open_with(const char *name, MPI_Info info)
{
    MPI_File file;
    SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file));
    MPI_Info_free(&info);
    return file;
}

void no_hints(void)
{
    MPI_File file = create_file(__func__);
    view_strided(file, in_turn(RUN));
    watch_accesses(__func__, &file);
}

void hints_at_open(void)
{
    MPI_File file = open_with(__func__, hints("1", "8192"));
    view_strided(file, in_turn(RUN));
    watch_accesses(__func__, &file);
}

void hints_at_set_view(void)
{
    MPI_Info info = hints("2", "16384");
    MPI_Datatype filetype = spaced(RUN, RUN * RANKS, MPI_INT);
    MPI_File file = create_file(__func__);
    SUCCEEDS(MPI_File_set_view(file, RUN * RANK * 4, MPI_INT, filetype, "native", info));
    watch_accesses(__func__, &file);
    MPI_Type_free(&filetype);
    MPI_Info_free(&info);
}

void hints_at_set_info(void)
{
    MPI_Info info = hints("3", "32768");
    MPI_File file = open_with(__func__, hints("1", "8192"));
    view_strided(file, in_turn(RUN));
    SUCCEEDS(MPI_File_set_info(file, info));
    watch_accesses(__func__, &file);
    MPI_Info_free(&info);
}

static MPI_Info one_hint(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* Frees both. */
static void use_hints(const char *name, MPI_Info at_open, MPI_Info later)
{
    MPI_File file = open_with(name, at_open);
    view_strided(file, in_turn(RUN));
    SUCCEEDS(MPI_File_set_info(file, later));
    write_strided(file, ALL, in_turn(RUN), 0, 300);
    read_strided(file, AT_ALL, in_turn(RUN), 0, 300);
    close_file(&file);
    MPI_Info_free(&later);
}

void buffering_off(void)
{
    use_hints(__func__, one_hint("collective_buffering", "false"), one_hint("cb_nodes", "1"));
}

void buffered_reads_off(void)
{
    use_hints(__func__, one_hint("romio_cb_read", "disable"), one_hint("cb_nodes", "1"));
}

void buffered_writes_off(void)
{
    use_hints(__func__, one_hint("cb_nodes", "1"), one_hint("romio_cb_write", "disable"));
}

void buffering_on_again(void)
{
    MPI_Info later = one_hint("romio_cb_write", "automatic");
    MPI_Info_set(later, "collective_buffering",
                 "a value that means nothing, and is longer than any that does");
    use_hints(__func__, one_hint("romio_cb_write", "disable"), later);
}

/* No stripe is written by two ranks, though the data starts and ends within one. */
void stripes(void)
{
    char unit[16];
    snprintf(unit, sizeof unit, "%d", STRIPE_BYTES);
    MPI_Info info = hints("3", "65536");
    MPI_Info_set(info, "striping_unit", unit);
    strided mine = in_turn(RUN);
    mine.first += 1234;
    MPI_File file = open_with(__func__, info);
    view_strided(file, mine);
    disk_watch(__func__, (disk_state){0});
    write_strided(file, ALL, mine, 0, COUNT - 500);
    EXPECT(total(disk.transfers > 0) == 3);
    for (int stripe = 0; stripe < STRIPES; stripe++)
        EXPECT(total((disk.stripes >> stripe) & 1) == 1);
    close_file(&file);
    EXPECT(strided_is_written(__func__, mine, 0, COUNT - 500));
}
