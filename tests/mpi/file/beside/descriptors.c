/* The descriptors of the process belong to the program. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file/beside/beside.h"

enum { NUMBERS_SEARCHED = 256 };

static bool refers_to(int number, const char *name)
{
    struct stat opened, named;
    return fstat(number, &opened) == 0 && stat(name, &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

static int descriptors_on(const char *name)
{
    int count = 0;
    for (int number = 0; number < NUMBERS_SEARCHED; number++)
        count += refers_to(number, name);
    return count;
}

/* That of the library. */
void one_descriptor_each(void)
{
    MPI_File file = create_file(__func__);
    write_and_read_in_turn(file, 10);
    EXPECT(descriptors_on(__func__) == 1);
    close_file(&file);
    EXPECT(descriptors_on(__func__) == 0);
}

/* The library takes 0. With a descriptor of the program's on the file, collshim makes a duplicate. */
void closed_standard_descriptors(void)
{
    put_numbers(__func__, 0);
    const int own = open(__func__, O_RDONLY), input = dup(STDIN_FILENO), errors = dup(STDERR_FILENO);
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    MPI_File file = open_file(__func__, MPI_MODE_RDWR);
    const int taken = refers_to(STDIN_FILENO, __func__) + refers_to(STDERR_FILENO, __func__);
    write_and_read_in_turn(file, 10);
    close_file(&file);
    EXPECT(dup2(input, STDIN_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0);
    EXPECT(taken <= 1 && descriptors_on(__func__) == 1);
    EXPECT(close(own) == 0 && close(input) == 0 && close(errors) == 0);
}

/* Needs collshim, whose duplicate is the one that closes on exec. Rank 1 puts a file of its own there. */
void duplicate_taken_over(void)
{
    put_numbers(__func__, 0);
    put_numbers("bystander", 5);
    const int own = open(__func__, O_RDONLY), bystander = open("bystander", O_RDWR);
    MPI_File file = open_file(__func__, MPI_MODE_RDWR);
    write_and_read_in_turn(file, 10);
    int number = 0;
    while (!refers_to(number, __func__) || !(fcntl(number, F_GETFD) & FD_CLOEXEC))
        EXPECT(++number < NUMBERS_SEARCHED);
    if (RANK == 1)
        EXPECT(dup2(bystander, number) == number);
    write_and_read_in_turn(file, 20);
    SUCCEEDS(MPI_File_sync(file));
    close_file(&file);
    EXPECT(refers_to(number, "bystander") == (RANK == 1) && descriptors_on(__func__) == 1);
    expect_numbers(__func__, 20 * RANKS);
    expect_numbers("bystander", 5);
    EXPECT(close(own) == 0 && close(bystander) == 0 && (RANK != 1 || close(number) == 0));
}

/* ROMIO may open the file on its aggregator alone. Elsewhere the only descriptor is the program's. */
void deferred_open(void)
{
    MPI_Info info;
    MPI_File file;
    put_numbers(__func__, 0);
    const int own = open(__func__, O_RDWR);
    MPI_Info_create(&info);
    MPI_Info_set(info, "romio_no_indep_rw", "true");
    MPI_Info_set(info, "cb_nodes", "1");
    SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, __func__, MPI_MODE_RDWR, info, &file));
    EXPECT(close(own) == 0);
    if (descriptors_on(__func__) == 0)
        puts("not opened");
    write_and_read_in_turn(file, 10);
    close_file(&file);
    expect_numbers(__func__, 10 * RANKS);
    MPI_Info_free(&info);
}

typedef struct {
    const char *name;
    int count, numbers[40]; /* the first is on that file */
    bool are_open;
} own_descriptors;

static int open_descriptors(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *copied)
{
    (void)comm, (void)key, (void)extra, (void)copy;
    own_descriptors *own = value;
    for (int i = 0; !own->are_open && i < own->count; i++)
        own->numbers[i] = open(i ? "/dev/null" : own->name, O_RDWR);
    own->are_open = true;
    *copied = false;
    return MPI_SUCCESS;
}

/* A copy callback opens descriptors within MPI_File_open, as other threads might. The one on the same file
 * then becomes another file's. */
static void open_beside_the_library(const char *name, int count, MPI_Info info)
{
    own_descriptors own = {.name = name, .count = count};
    int key;
    MPI_File file;
    put_numbers(name, 0);
    put_numbers("bystander", 5);
    MPI_Comm_create_keyval(open_descriptors, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, &own);
    SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDWR, info, &file));
    MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    MPI_Comm_free_keyval(&key);
    const int bystander = open("bystander", O_RDWR);
    EXPECT(own.are_open && dup2(bystander, own.numbers[0]) >= 0 && close(bystander) == 0);
    view_strided(file, (strided){10 * RANK, 1, 1});
    write_strided(file, ALL, (strided){10 * RANK, 1, 1}, 0, 10);
    close_file(&file);
    expect_numbers("bystander", 5);
    expect_numbers(name, 10 * RANKS);
    for (int i = 0; i < count; i++)
        EXPECT(close(own.numbers[i]) == 0);
}

void opened_meanwhile(void)
{
    open_beside_the_library(__func__, 40, MPI_INFO_NULL);
}

void opened_meanwhile_and_deferred(void)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "romio_no_indep_rw", "true");
    MPI_Info_set(info, "cb_nodes", "1");
    open_beside_the_library(__func__, 1, info);
    MPI_Info_free(&info);
}

/* Closing one handle leaves the other its descriptor, and its number serves the next. */
void two_handles_on_one_file(void)
{
    MPI_File first = create_file(__func__), second = open_file(__func__, MPI_MODE_RDWR);
    EXPECT(descriptors_on(__func__) == 2);
    write_and_read_in_turn(first, 10);
    close_file(&first);
    MPI_File other = create_file("other");
    write_and_read_in_turn(second, 20);
    write_and_read_in_turn(other, 30);
    close_file(&second);
    close_file(&other);
    expect_numbers(__func__, 20 * RANKS);
    expect_numbers("other", 30 * RANKS);
}

static _Thread_local int descriptors_examined;

__attribute__((visibility("default"))) int statx(int dirfd, const char *path, int flags, unsigned mask,
                                                 struct statx *buf)
{
    descriptors_examined++;
    return (int)syscall(SYS_statx, dirfd, path, flags, mask, buf);
}

static int lowest_free_number(void)
{
    const int number = open("/", O_RDONLY);
    close(number);
    return number;
}

/* On one rank. MPICH has 2,048 communicators, and takes one for each file. Prints how many descriptors the
 * files have cost, and how many were examined in the first open and in the costliest. */
void thousands_of_files(void)
{
    enum { FILES = 1200 };
    struct rlimit limit;
    EXPECT(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    EXPECT(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_buffer_size", "4096");
    static MPI_File files[FILES];
    const int before = lowest_free_number();
    int most = 0;
    for (int i = 0; i < FILES; i++) {
        char name[32];
        descriptors_examined = 0;
        snprintf(name, sizeof name, "file-%d", i);
        SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, info, &files[i]));
        if (i == 0)
            printf("examined_first %d\n", descriptors_examined);
        most = descriptors_examined > most ? descriptors_examined : most;
    }
    printf("examined_most %d\n", most);
    printf("descriptors %d\n", lowest_free_number() - before);
    write_and_read_in_turn(files[0], 10);
    write_and_read_in_turn(files[FILES - 1], 10);
    for (int i = 0; i < FILES; i++)
        close_file(&files[i]);
    MPI_Info_free(&info);
}
