/* Usage: open_names create|write|read NAME...
 *
 * Rank r opens the rth name on the world; for DIRECTORY=NAME it changes to that directory first. Once it has
 * the file, it accesses an int. Each rank prints "refused" or "opened". */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "file/files.h"

static void access_one_int(MPI_File file, direction way)
{
    int number = RANK;
    SUCCEEDS(access_file(file, way, AT_ALL, 4 * RANK, &number, 1, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_close(&file));
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 2 + RANKS);
    char *name = argv[2 + RANK], *sign = strchr(name, '=');
    if (sign) {
        *sign = '\0';
        EXPECT(chdir(name) == 0);
        name = sign + 1;
    }
    const bool reads = strcmp(argv[1], "read") == 0, creates = strcmp(argv[1], "create") == 0;
    const int mode = reads ? MPI_MODE_RDONLY : MPI_MODE_WRONLY | (creates ? MPI_MODE_CREATE : 0);
    MPI_File file;
    const int code = MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file);
    if (code == MPI_SUCCESS)
        access_one_int(file, reads ? READ : WRITE);
    else
        EXPECT(class_of(code) == MPI_ERR_NOT_SAME && file == MPI_FILE_NULL);
    puts(code == MPI_SUCCESS ? "opened" : "refused");
    return MPI_Finalize();
}
