/* Which file a name stands for, and what kind of file that is. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "file/beside/beside.h"

/* Each rank in turn gives the name to another file, the moment that its open returns. */
void replaced_after_open(void)
{
    for (int turn = 0; turn < 30; turn++) {
        put_numbers("successor", 1);
        put_numbers(__func__, 0);
        if (RANK == 0)
            EXPECT((remove("kept"), link(__func__, "kept")) == 0);
        MPI_File file = open_file(__func__, MPI_MODE_RDWR);
        if (RANK == turn % RANKS)
            EXPECT(rename("successor", __func__) == 0);
        write_and_read_in_turn(file, 10);
        close_file(&file);
        expect_numbers("kept", 10 * RANKS);
        expect_numbers(__func__, 1);
    }
}

static void use_name(const char *const names[3], int mode)
{
    MPI_File file = open_file(names[RANK], MPI_MODE_RDWR | mode);
    write_and_read_in_turn(file, 10);
    close_file(&file);
    expect_numbers(names[0], 10 * RANKS);
}

void other_names(void)
{
    put_numbers("named", 0);
    if (RANK == 0)
        EXPECT(link("named", "hard") == 0 && symlink("named", "soft") == 0 && symlink(".", "here") == 0);
    use_name((const char *[]){"named", "hard", "soft"}, 0);
    use_name((const char *[]){"new", "./new", "here/new"}, MPI_MODE_CREATE);
}

/* The others are in the call before the file exists. */
void made_at_the_last_moment(void)
{
    MPI_File file;
    if (RANK == 0) {
        usleep(20000);
        put_file(__func__, "", 0);
    }
    SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, __func__, MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    write_and_read_in_turn(file, 10);
    close_file(&file);
}

/* The first two claim to be empty, the last to hold a page. */
void pseudo_files(void)
{
    static const char *const names[] = {"/proc/sys/kernel/ostype", "/proc/filesystems",
                                        "/sys/devices/system/cpu/possible"};
    for (int i = 0; i < LENGTH(names); i++) {
        char expected[2], found[2] = "";
        const int descriptor = open(names[i], O_RDONLY);
        EXPECT(read(descriptor, expected, 2) == 2 && close(descriptor) == 0);
        MPI_File file;
        MPI_Status status = stale_status();
        SUCCEEDS(MPI_File_open(MPI_COMM_SELF, names[i], MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
        SUCCEEDS(MPI_File_read_at_all(file, 0, found, 2, MPI_CHAR, &status));
        expect_moved(&status, 2);
        EXPECT(memcmp(found, expected, 2) == 0);
        close_file(&file);
    }
}
