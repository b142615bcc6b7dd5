/* Open modes, and the lives of files and their communicators. */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "file/legal/legal.h"

/* The pointer starts at the end, and yet a write goes where it is told. */
void append_mode(void)
{
    int appended = number_at(10 + RANK), again = number_at(RANK);
    put_numbers(__func__, 10);
    MPI_File file = open_file(__func__, MPI_MODE_RDWR | MPI_MODE_APPEND);
    expect_position(file, 40);
    MPI_Barrier(MPI_COMM_WORLD);
    SUCCEEDS(MPI_File_seek(file, 4 * RANK, MPI_SEEK_CUR));
    SUCCEEDS(MPI_File_write_all(file, &appended, 1, MPI_INT, MPI_STATUS_IGNORE));
    SUCCEEDS(MPI_File_write_at_all(file, 4 * RANK, &again, 1, MPI_INT, MPI_STATUS_IGNORE));
    close_file(&file);
    expect_numbers(__func__, 10 + RANKS);
}

/* Each call leaves holes, in a file that may not be read. */
void write_only(void)
{
    MPI_File file = open_file(__func__, MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_WRONLY);
    for (int half = 0; half < 2; half++) {
        const strided mine = {2 * RANK + half, 1, 2 * RANKS};
        view_strided(file, mine);
        write_strided(file, ALL, mine, 0, 500);
    }
    close_file(&file);
    expect_numbers(__func__, 1000 * RANKS);
}

/* The handle stays with the file that was opened, whatever then takes its name. */
void renamed_file(void)
{
    MPI_File file = create_file(__func__);
    MPI_Barrier(MPI_COMM_WORLD);
    if (RANK == 0)
        EXPECT(rename(__func__, "under_a_new_name") == 0);
    put_numbers(__func__, 1);
    view_strided(file, in_turn(1));
    write_strided(file, ALL, in_turn(1), 0, 10);
    close_file(&file);
    expect_numbers("under_a_new_name", 10 * RANKS);
    expect_numbers(__func__, 1);
}

void missing_file(void)
{
    MPI_File file;
    int code = MPI_File_open(MPI_COMM_WORLD, __func__, MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    EXPECT(class_of(code) == MPI_ERR_NO_SUCH_FILE);
    EXPECT(fopen(__func__, "r") == NULL);
}

void freed_communicator(void)
{
    MPI_Comm reversed;
    MPI_File file;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -RANK, &reversed);
    SUCCEEDS(MPI_File_open(reversed, __func__, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    MPI_Comm_free(&reversed);
    view_strided(file, in_turn(1));
    write_strided(file, ALL, in_turn(1), 0, 100);
    close_file(&file);
    expect_numbers(__func__, 100 * RANKS);
}

static int count_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    EXPECT(directory);
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

void many_open_files(void)
{
    enum { FILES = 40 };
    MPI_File files[FILES];
    char names[FILES][32];
    int descriptors = count_descriptors();
    for (int i = 0; i < FILES; i++) {
        snprintf(names[i], sizeof names[i], "open-%d", i);
        files[i] = create_file(names[i]);
        view_strided(files[i], in_turn(1 + i));
    }
    for (int i = FILES - 1; i >= 0; i--)
        write_strided(files[i], ALL, in_turn(1 + i), 0, 10 * (1 + i));
    for (int i = 0; i < FILES; i++) {
        close_file(&files[i]);
        expect_numbers(names[i], 10 * (1 + i) * RANKS);
    }
    /* The trace may have opened a few files of its own meanwhile. */
    EXPECT(count_descriptors() < descriptors + FILES / 2);
}

/* On MPI_COMM_SELF, where the ranks make different numbers of calls. */
void own_files(void)
{
    const strided mine = {1, 2, 3};
    char name[32];
    MPI_File file;
    snprintf(name, sizeof name, "own-%d", RANK);
    SUCCEEDS(MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    view_strided(file, mine);
    for (int i = 0; i <= RANK; i++)
        write_strided(file, ALL, mine, 9 * i, 9);
    read_strided(file, AT_ALL, mine, 0, 9 * (RANK + 1));
    close_file(&file);
    EXPECT(strided_is_written(name, mine, 0, 9 * (RANK + 1)));
}

/* On 4 ranks. The even and the odd ones open one file apart, and each pair's holes are the other's data. */
void each_others_holes(void)
{
    enum { PASSES = 12, COUNT = 6000 };
    MPI_Comm pair;
    MPI_File file;
    MPI_Comm_split(MPI_COMM_WORLD, RANK % 2, RANK, &pair);
    put_numbers(__func__, 0);
    SUCCEEDS(MPI_File_open(pair, __func__, MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    for (int pass = 0; pass < PASSES; pass++) {
        const strided mine = in_turn(1 + pass % 3);
        view_strided(file, mine);
        MPI_Barrier(MPI_COMM_WORLD);
        write_strided(file, AT_ALL, mine, pass * COUNT, COUNT);
    }
    close_file(&file);
    MPI_Comm_free(&pair);
    expect_numbers(__func__, PASSES * COUNT * RANKS);
}

enum { THREADS = 3, CALLS_PER_THREAD = 20, INTS_PER_CALL = 600 };

static void *write_and_read(void *handle)
{
    MPI_File file = *(MPI_File *)handle;
    for (int i = 0; i < CALLS_PER_THREAD; i++) {
        write_strided(file, ALL, in_turn(2), i * INTS_PER_CALL, INTS_PER_CALL);
        read_strided(file, AT_ALL, in_turn(2), i * INTS_PER_CALL, INTS_PER_CALL);
    }
    return NULL;
}

/* Each thread has a file. The ranks start them in different orders. */
void threads(void)
{
    static const char *const names[THREADS] = {"thread-0", "thread-1", "thread-2"};
    MPI_File files[THREADS];
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        files[i] = create_file(names[i]);
        view_strided(files[i], in_turn(2));
    }
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&workers[i], NULL, write_and_read, &files[(i + RANK) % THREADS]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        close_file(&files[i]);
        expect_numbers(names[i], CALLS_PER_THREAD * INTS_PER_CALL * RANKS);
    }
}
