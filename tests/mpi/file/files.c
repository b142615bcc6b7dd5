#include "file/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void expect_success(int code, const char *call, const char *source, int line)
{
    if (code == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    fail("%s:%d: %s returned %s", source, line, call, text);
}

int class_of(int code)
{
    int class;
    MPI_Error_class(code, &class);
    return class;
}

void put_file(const char *name, const void *bytes, size_t length)
{
    /* Truncating a file instead would make ext4 flush it to disk. */
    remove(name);
    FILE *stream = fopen(name, "wx");
    EXPECT(stream && fwrite(bytes, 1, length, stream) == length && fclose(stream) == 0);
}

void *get_file(const char *name, size_t *length)
{
    struct stat facts;
    FILE *stream = fopen(name, "r");
    EXPECT(stream && fstat(fileno(stream), &facts) == 0);
    void *bytes = allocate((size_t)facts.st_size, 1);
    *length = fread(bytes, 1, (size_t)facts.st_size, stream);
    fclose(stream);
    return bytes;
}

void expect_file(const char *name, const void *expected, size_t length)
{
    size_t found;
    unsigned char *actual = get_file(name, &found);
    const unsigned char *wanted = expected;
    if (found != length)
        fail("%s has %zu bytes, not %zu", name, found, length);
    for (size_t at = 0; at < length; at++)
        if (actual[at] != wanted[at])
            fail("byte %zu of %s is 0x%02x, not 0x%02x", at, name, actual[at], wanted[at]);
    free(actual);
}

MPI_File open_file(const char *name, int mode)
{
    MPI_File file;
    MPI_Barrier(MPI_COMM_WORLD);
    SUCCEEDS(MPI_File_open(MPI_COMM_WORLD, name, mode, MPI_INFO_NULL, &file));
    return file;
}

MPI_File create_file(const char *name)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (RANK == 0)
        remove(name);
    return open_file(name, MPI_MODE_CREATE | MPI_MODE_RDWR);
}

void close_file(MPI_File *file)
{
    SUCCEEDS(MPI_File_close(file));
    EXPECT(*file == MPI_FILE_NULL);
    MPI_Barrier(MPI_COMM_WORLD);
}

static int wait_unless_failed(int code, MPI_Request *request, MPI_Status *status)
{
    return code != MPI_SUCCESS ? code : MPI_Wait(request, status);
}

/* The reading and the writing calls differ only in their names. */
#define DEFINE_ACCESS(verb)                                                                         \
    static int verb##_in_form(MPI_File file, form how, MPI_Offset offset, void *memory, int count,  \
                              MPI_Datatype type, MPI_Status *status)                                \
    {                                                                                               \
        MPI_Request request;                                                                        \
        int code;                                                                                   \
        switch (how) {                                                                              \
        case ALL:                                                                                   \
            return MPI_File_##verb##_all(file, memory, count, type, status);                        \
        case AT_ALL:                                                                                \
            return MPI_File_##verb##_at_all(file, offset, memory, count, type, status);             \
        case SPLIT:                                                                                 \
            code = MPI_File_##verb##_all_begin(file, memory, count, type);                          \
            return code != MPI_SUCCESS ? code : MPI_File_##verb##_all_end(file, memory, status);    \
        case SPLIT_AT:                                                                              \
            code = MPI_File_##verb##_at_all_begin(file, offset, memory, count, type);               \
            return code != MPI_SUCCESS ? code : MPI_File_##verb##_at_all_end(file, memory, status); \
        case NONBLOCKING:                                                                           \
            code = MPI_File_i##verb##_all(file, memory, count, type, &request);                     \
            return wait_unless_failed(code, &request, status);                                      \
        case NONBLOCKING_AT:                                                                        \
            code = MPI_File_i##verb##_at_all(file, offset, memory, count, type, &request);          \
            return wait_unless_failed(code, &request, status);                                      \
        case INDEPENDENT:                                                                           \
            return MPI_File_##verb(file, memory, count, type, status);                              \
        default:                                                                                    \
            return MPI_File_##verb##_at(file, offset, memory, count, type, status);                 \
        }                                                                                           \
    }

DEFINE_ACCESS(read)
DEFINE_ACCESS(write)

int access_file(MPI_File file, direction way, form how, MPI_Offset offset, void *memory, int count,
                MPI_Datatype type, MPI_Status *status)
{
    return (way == READ ? read_in_form : write_in_form)(file, how, offset, memory, count, type, status);
}

MPI_Status stale_status(void)
{
    MPI_Status status = {0};
    MPI_Status_set_elements(&status, MPI_BYTE, 12345);
    return status;
}

void expect_moved(const MPI_Status *status, MPI_Count bytes)
{
    MPI_Count moved;
    MPI_Get_elements_x(status, MPI_BYTE, &moved);
    if (moved != bytes)
        fail("the status has %lld bytes, not %lld", (long long)moved, (long long)bytes);
}

void expect_position(MPI_File file, MPI_Offset etypes)
{
    MPI_Offset position;
    SUCCEEDS(MPI_File_get_position(file, &position));
    if (position != etypes)
        fail("the file pointer is at %lld, not %lld", (long long)position, (long long)etypes);
}

MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

MPI_Datatype spaced(int run, int period, MPI_Datatype element)
{
    MPI_Datatype together, type;
    MPI_Aint lower_bound, extent;
    MPI_Type_get_extent(element, &lower_bound, &extent);
    MPI_Type_contiguous(run, element, &together);
    MPI_Type_create_resized(together, 0, period * extent, &type);
    MPI_Type_free(&together);
    return committed(type);
}
