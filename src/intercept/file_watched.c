/* Accesses that the library makes, and that the rules must know of: independent ones that stay open or move
 * the individual pointer, and those at the shared pointer.
 */
#include "core/file/checked.h"
#include "core/file/pointer.h"
#include "intercept/form.h"

enum { READS, WRITES };

static int begun(int result, cs_open_file *open, cs_kind kind)
{
    if (open && result == MPI_SUCCESS)
        open->file.open_split = kind;
    return result;
}

CS_ENTRY(CS_FORM(File_iread))
(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Request *request)
{
    cs_open_file *open = cs_files_begin_request(cs_pointer_update_library(cs_files_find(fh)));
    const int result = cs_real.CS_FORM(File_iread)(fh, buf, count, datatype, request);
    return cs_files_watch_request(open, cs_pointer_follow(open, READS, count, datatype, result), request);
}

CS_ENTRY(CS_FORM(File_iread_at))
(MPI_File fh, MPI_Offset offset, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Request *request)
{
    cs_open_file *open = cs_files_begin_request(cs_files_find(fh));
    return cs_files_watch_request(
        open, cs_real.CS_FORM(File_iread_at)(fh, offset, buf, count, datatype, request), request);
}

CS_ENTRY(CS_FORM(File_read_shared))
(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    CS_CHECK_FILE(cs_file_use_shared_pointer, File_read_shared);
    return cs_real.CS_FORM(File_read_shared)(fh, buf, count, datatype, status);
}

CS_ENTRY(CS_FORM(File_iread_shared))
(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Request *request)
{
    CS_CHECK_FILE(cs_file_use_shared_pointer, File_iread_shared);
    cs_files_begin_request(open);
    return cs_files_watch_request(open, cs_real.CS_FORM(File_iread_shared)(fh, buf, count, datatype, request),
                                  request);
}

CS_ENTRY(CS_FORM(File_read_ordered))
(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    CS_CHECK_FILE(cs_file_join, File_read_ordered);
    return cs_real.CS_FORM(File_read_ordered)(fh, buf, count, datatype, status);
}

CS_ENTRY(CS_FORM(File_read_ordered_begin))(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype)
{
    CS_CHECK_FILE(cs_file_join, File_read_ordered_begin);
    return begun(cs_real.CS_FORM(File_read_ordered_begin)(fh, buf, count, datatype), open,
                 CS_KIND_File_read_ordered_begin);
}

CS_ENTRY(CS_FORM(File_iwrite))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype, MPI_Request *request)
{
    cs_open_file *open = cs_files_begin_request(cs_pointer_update_library(cs_files_find(fh)));
    const int result = cs_real.CS_FORM(File_iwrite)(fh, buf, count, datatype, request);
    return cs_files_watch_request(open, cs_pointer_follow(open, WRITES, count, datatype, result), request);
}

CS_ENTRY(CS_FORM(File_iwrite_at))
(MPI_File fh, MPI_Offset offset, const void *buf, cs_amount count, MPI_Datatype datatype,
 MPI_Request *request)
{
    cs_open_file *open = cs_files_begin_request(cs_files_find(fh));
    return cs_files_watch_request(
        open, cs_real.CS_FORM(File_iwrite_at)(fh, offset, buf, count, datatype, request), request);
}

CS_ENTRY(CS_FORM(File_write_shared))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    CS_CHECK_FILE(cs_file_use_shared_pointer, File_write_shared);
    return cs_real.CS_FORM(File_write_shared)(fh, buf, count, datatype, status);
}

CS_ENTRY(CS_FORM(File_iwrite_shared))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype, MPI_Request *request)
{
    CS_CHECK_FILE(cs_file_use_shared_pointer, File_iwrite_shared);
    cs_files_begin_request(open);
    return cs_files_watch_request(
        open, cs_real.CS_FORM(File_iwrite_shared)(fh, buf, count, datatype, request), request);
}

CS_ENTRY(CS_FORM(File_write_ordered))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    CS_CHECK_FILE(cs_file_join, File_write_ordered);
    return cs_real.CS_FORM(File_write_ordered)(fh, buf, count, datatype, status);
}

CS_ENTRY(CS_FORM(File_write_ordered_begin))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype)
{
    CS_CHECK_FILE(cs_file_join, File_write_ordered_begin);
    return begun(cs_real.CS_FORM(File_write_ordered_begin)(fh, buf, count, datatype), open,
                 CS_KIND_File_write_ordered_begin);
}

CS_ENTRY(CS_FORM(File_read))
(MPI_File fh, void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    cs_open_file *open = cs_pointer_update_library(cs_files_find(fh));
    const int result = cs_real.CS_FORM(File_read)(fh, buf, count, datatype, status);
    return cs_pointer_follow(open, READS, count, datatype, result);
}

CS_ENTRY(CS_FORM(File_write))
(MPI_File fh, const void *buf, cs_amount count, MPI_Datatype datatype, MPI_Status *status)
{
    cs_open_file *open = cs_pointer_update_library(cs_files_find(fh));
    const int result = cs_real.CS_FORM(File_write)(fh, buf, count, datatype, status);
    return cs_pointer_follow(open, WRITES, count, datatype, result);
}
