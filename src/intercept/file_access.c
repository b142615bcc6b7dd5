/* Collective access to files. */
#include "core/file_steps.h"
#include "core/nonblocking.h"
#include "intercept/export.h"

#define READ .receive = {buf, .count = count, .type = datatype}
#define WRITE .send = {buf, .count = count, .type = datatype}
#define ARGUMENTS(name, way, ...)                                                                       \
    &(cs_arguments)                                                                                     \
    {                                                                                                   \
        .kind = CS_KIND_##name, way, .file = &(cs_file_arguments){fh, __VA_ARGS__}, .caller = CS_CALLER \
    }

CS_ENTRY(File_read_all)(MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
{
    return cs_file_access(ARGUMENTS(File_read_all, READ, .offset = 0, .status = status));
}

CS_ENTRY(File_read_all_begin)(MPI_File fh, void *buf, int count, MPI_Datatype datatype)
{
    return cs_file_access(ARGUMENTS(File_read_all_begin, READ, .offset = 0));
}

CS_ENTRY(File_iread_all)(MPI_File fh, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
{
    return cs_nonblocking_file_access(ARGUMENTS(File_iread_all, READ, .offset = 0, .request = request));
}

CS_ENTRY(File_read_at_all)
(MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
{
    return cs_file_access(ARGUMENTS(File_read_at_all, READ, .offset = offset, .status = status));
}

CS_ENTRY(File_read_at_all_begin)(MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype)
{
    return cs_file_access(ARGUMENTS(File_read_at_all_begin, READ, .offset = offset));
}

CS_ENTRY(File_iread_at_all)
(MPI_File fh, MPI_Offset offset, void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
{
    return cs_nonblocking_file_access(
        ARGUMENTS(File_iread_at_all, READ, .offset = offset, .request = request));
}

CS_ENTRY(File_write_all)(MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
{
    return cs_file_access(ARGUMENTS(File_write_all, WRITE, .offset = 0, .status = status));
}

CS_ENTRY(File_write_all_begin)(MPI_File fh, const void *buf, int count, MPI_Datatype datatype)
{
    return cs_file_access(ARGUMENTS(File_write_all_begin, WRITE, .offset = 0));
}

CS_ENTRY(File_iwrite_all)
(MPI_File fh, const void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
{
    return cs_nonblocking_file_access(ARGUMENTS(File_iwrite_all, WRITE, .offset = 0, .request = request));
}

CS_ENTRY(File_write_at_all)
(MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype, MPI_Status *status)
{
    return cs_file_access(ARGUMENTS(File_write_at_all, WRITE, .offset = offset, .status = status));
}

CS_ENTRY(File_write_at_all_begin)
(MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype)
{
    return cs_file_access(ARGUMENTS(File_write_at_all_begin, WRITE, .offset = offset));
}

CS_ENTRY(File_iwrite_at_all)
(MPI_File fh, MPI_Offset offset, const void *buf, int count, MPI_Datatype datatype, MPI_Request *request)
{
    return cs_nonblocking_file_access(
        ARGUMENTS(File_iwrite_at_all, WRITE, .offset = offset, .request = request));
}

#define END(name, buffer_type)                                                  \
    static int library_##name(MPI_File fh, const void *buf, MPI_Status *status) \
    {                                                                           \
        return cs_real.name(fh, (void *)buf, status);                           \
    }                                                                           \
    CS_ENTRY(name)(MPI_File fh, buffer_type buf, MPI_Status * status)           \
    {                                                                           \
        return cs_file_access_end(fh, buf, status, library_##name);             \
    }

/* clang-format off */
END(File_read_all_end, void *)
END(File_read_at_all_end, void *)
END(File_read_ordered_end, void *)
END(File_write_all_end, const void *)
END(File_write_at_all_end, const void *)
END(File_write_ordered_end, const void *)
/* clang-format on */
