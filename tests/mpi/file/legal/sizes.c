/* Accesses that are large, far into the file, or of very many pieces. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "file/legal/legal.h"

enum { MIB_OF_INTS = 1 << 18, GIB_OF_INTS = 1 << 28 };

static void write_and_read(const char *name, int run, int count)
{
    MPI_File file = create_file(name);
    view_strided(file, in_turn(run));
    write_strided(file, ALL, in_turn(run), 0, count);
    read_strided(file, AT_ALL, in_turn(run), 0, count);
    close_file(&file);
    expect_numbers(name, count * RANKS);
    if (RANK == 0)
        remove(name);
}

void fine_grain(void)
{
    write_and_read(__func__, 2, 2000);
}

void large_pieces(void)
{
    write_and_read(__func__, 4 * MIB_OF_INTS, 8 * MIB_OF_INTS);
}

void apart(void)
{
    write_and_read(__func__, 2000, 2000);
}

/* More than any usual buffer holds, in runs that straddle its ends. */
void many_rounds(void)
{
    write_and_read(__func__, 11, 11 * 100000);
}

/* The file is sparse. The distance comes from the displacement, the offset, the pointer and the filetype. */
void offsets_past_4_gib(void)
{
    const strided near = in_turn(3), displaced = {near.first + 5LL * GIB_OF_INTS, 3, near.period};
    /* ROMIO takes a step for each filetype before the pointer, so this pattern's filetypes are long. */
    const strided coarse = in_turn(MIB_OF_INTS), wide = {near.first, 3, 3 * GIB_OF_INTS};
    const MPI_Offset across = 4LL * GIB_OF_INTS / RANKS - 50, far = 17LL * GIB_OF_INTS;
    const struct {
        strided mine;
        form how;
        MPI_Offset nth;
        int count;
    } accesses[] = {
        {displaced, ALL, 0, 100}, {near, AT_ALL, across, 100}, {coarse, ALL, far, 100}, {wide, ALL, 0, 12}};
    MPI_File file = create_file(__func__);
    for (int i = 0; i < LENGTH(accesses); i++) {
        view_strided(file, accesses[i].mine);
        if (!takes_offset(accesses[i].how))
            SUCCEEDS(MPI_File_seek(file, accesses[i].nth, MPI_SEEK_SET));
        write_strided(file, accesses[i].how, accesses[i].mine, accesses[i].nth, accesses[i].count);
        EXPECT(strided_is_written(__func__, accesses[i].mine, accesses[i].nth, accesses[i].count));
        read_strided(file, AT_ALL, accesses[i].mine, accesses[i].nth, accesses[i].count);
    }
    close_file(&file);
    if (RANK == 0)
        remove(__func__);
}

/* On 2 ranks. Rank 0 has one piece, longer than Linux moves in a system call; rank 1 has an int at each end.
 */
void transfer_past_2_gib(void)
{
    enum { LONG_RUN = 2 * GIB_OF_INTS + MIB_OF_INTS + 3 };
    const strided mine = RANK == 0 ? (strided){1, 1, 1} : (strided){0, 1, LONG_RUN + 1};
    const int count = RANK == 0 ? LONG_RUN : 2;
    int *numbers = allocate((size_t)count, sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = number_at(mine.first + (MPI_Offset)i * mine.period);
    MPI_Status written = stale_status(), read = stale_status();
    MPI_File file = create_file(__func__);
    view_strided(file, mine);
    SUCCEEDS(MPI_File_write_all(file, numbers, count, MPI_INT, &written));
    expect_moved(&written, count * (MPI_Count)sizeof(int));
    expect_position(file, count);
    for (int nth = count - 1; nth >= 0; nth -= 1 + count / 1000)
        EXPECT(strided_is_written(__func__, mine, nth, 1));

    memset(numbers, 0, (size_t)count * sizeof(int));
    SUCCEEDS(MPI_File_read_at_all(file, 0, numbers, count, MPI_INT, &read));
    expect_moved(&read, count * (MPI_Count)sizeof(int));
    for (int i = 0; i < count; i++)
        EXPECT(numbers[i] == number_at(mine.first + (MPI_Offset)i * mine.period));
    close_file(&file);
    if (RANK == 0)
        remove(__func__);
    free(numbers);
}

enum { PIECES = 100 * 1000 * 1000 };

/* The most memory that this process has held. */
static long long peak_bytes(void)
{
    char line[128];
    long long kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    EXPECT(status);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtoll(line + 6, NULL, 10);
    fclose(status);
    EXPECT(kibibytes > 0);
    return kibibytes * 1024;
}

static unsigned char byte_at(long long offset)
{
    return (unsigned char)(offset % 251);
}

/* Each rank has every RANKS-th byte. The filetype holds a tenth of them: Open MPI lists its pieces, at 16
 * bytes each. Prints by how much the peak of memory grew, from before the type was made. With NO_ACCESS in
 * the environment it only sets the view, which shows what the library takes. */
void single_bytes(void)
{
    const int rank = RANK, ranks = RANKS;
    unsigned char *bytes = allocate(PIECES, 1);
    for (long long i = 0; i < PIECES; i++)
        bytes[i] = byte_at(i * ranks + rank);
    long long growth = -peak_bytes();
    MPI_Datatype byte = spaced(1, ranks, MPI_BYTE), filetype;
    MPI_Type_contiguous(PIECES / 10, byte, &filetype);
    MPI_Type_commit(&filetype);
    MPI_File file = create_file(__func__);
    SUCCEEDS(MPI_File_set_view(file, rank, MPI_BYTE, filetype, "native", MPI_INFO_NULL));
    if (!getenv("NO_ACCESS")) {
        SUCCEEDS(MPI_File_write_all(file, bytes, PIECES, MPI_BYTE, MPI_STATUS_IGNORE));
        memset(bytes, 0, PIECES);
        SUCCEEDS(MPI_File_read_at_all(file, 0, bytes, PIECES, MPI_BYTE, MPI_STATUS_IGNORE));
        for (long long i = 0; i < PIECES; i++)
            EXPECT(bytes[i] == byte_at(i * ranks + rank));
    }
    growth += peak_bytes();
    close_file(&file);
    MPI_Allreduce(MPI_IN_PLACE, &growth, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("growth %lld\n", growth);
        remove(__func__);
    }
    MPI_Type_free(&filetype);
    MPI_Type_free(&byte);
    free(bytes);
}
