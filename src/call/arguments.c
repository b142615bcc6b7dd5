#include "call/arguments.h"

#include "base/real.h"

static int file_call_to_library(const cs_arguments *arguments)
{
    const cs_side *s = &arguments->send, *r = &arguments->receive;
    const cs_file_arguments *file = arguments->file;
    void *to = (void *)r->buffer;
    MPI_File handle = file->handle;
    switch (arguments->kind) {
    case CS_KIND_File_set_view:
        return cs_real.File_set_view(handle, file->offset, s->type, r->type, file->datarep, file->info);
    case CS_KIND_File_read_all:
        return cs_real.File_read_all(handle, to, r->count, r->type, file->status);
    case CS_KIND_File_read_all_begin:
        return cs_real.File_read_all_begin(handle, to, r->count, r->type);
    case CS_KIND_File_iread_all:
        return cs_real.File_iread_all(handle, to, r->count, r->type, file->request);
    case CS_KIND_File_read_at_all:
        return cs_real.File_read_at_all(handle, file->offset, to, r->count, r->type, file->status);
    case CS_KIND_File_read_at_all_begin:
        return cs_real.File_read_at_all_begin(handle, file->offset, to, r->count, r->type);
    case CS_KIND_File_iread_at_all:
        return cs_real.File_iread_at_all(handle, file->offset, to, r->count, r->type, file->request);
    case CS_KIND_File_write_all:
        return cs_real.File_write_all(handle, s->buffer, s->count, s->type, file->status);
    case CS_KIND_File_write_all_begin:
        return cs_real.File_write_all_begin(handle, s->buffer, s->count, s->type);
    case CS_KIND_File_iwrite_all:
        return cs_real.File_iwrite_all(handle, s->buffer, s->count, s->type, file->request);
    case CS_KIND_File_write_at_all:
        return cs_real.File_write_at_all(handle, file->offset, s->buffer, s->count, s->type, file->status);
    case CS_KIND_File_write_at_all_begin:
        return cs_real.File_write_at_all_begin(handle, file->offset, s->buffer, s->count, s->type);
    case CS_KIND_File_iwrite_at_all:
        return cs_real.File_iwrite_at_all(handle, file->offset, s->buffer, s->count, s->type, file->request);
    default:
        return MPI_ERR_INTERN;
    }
}

int cs_arguments_to_library(const cs_arguments *arguments)
{
    const cs_side *s = &arguments->send, *r = &arguments->receive;
    const void *from = s->buffer;
    void *to = (void *)r->buffer;
    const int root = arguments->root;
    MPI_Comm comm = arguments->comm;
    MPI_Op op = arguments->op;
    switch (arguments->kind) {
    case CS_KIND_Alltoall:
        return cs_real.Alltoall(from, s->count, s->type, to, r->count, r->type, comm);
    case CS_KIND_Alltoallv:
        return cs_real.Alltoallv(from, s->counts, s->displacements, s->type, to, r->counts, r->displacements,
                                 r->type, comm);
    case CS_KIND_Alltoallw:
        return cs_real.Alltoallw(from, s->counts, s->displacements, s->types, to, r->counts, r->displacements,
                                 r->types, comm);
    case CS_KIND_Scatter:
        return cs_real.Scatter(from, s->count, s->type, to, r->count, r->type, root, comm);
    case CS_KIND_Scatterv:
        return cs_real.Scatterv(from, s->counts, s->displacements, s->type, to, r->count, r->type, root,
                                comm);
    case CS_KIND_Reduce_scatter:
        return cs_real.Reduce_scatter(from, to, r->counts, r->type, op, comm);
    case CS_KIND_Reduce_scatter_block:
        return cs_real.Reduce_scatter_block(from, to, r->count, r->type, op, comm);
    case CS_KIND_Bcast:
        return cs_real.Bcast(to, r->count, r->type, root, comm);
    case CS_KIND_Gather:
        return cs_real.Gather(from, s->count, s->type, to, r->count, r->type, root, comm);
    case CS_KIND_Gatherv:
        return cs_real.Gatherv(from, s->count, s->type, to, r->counts, r->displacements, r->type, root, comm);
    case CS_KIND_Allgather:
        return cs_real.Allgather(from, s->count, s->type, to, r->count, r->type, comm);
    case CS_KIND_Allgatherv:
        return cs_real.Allgatherv(from, s->count, s->type, to, r->counts, r->displacements, r->type, comm);
    case CS_KIND_Reduce:
        return cs_real.Reduce(from, to, r->count, r->type, op, root, comm);
    case CS_KIND_Allreduce:
        return cs_real.Allreduce(from, to, r->count, r->type, op, comm);
    case CS_KIND_Scan:
        return cs_real.Scan(from, to, r->count, r->type, op, comm);
    case CS_KIND_Exscan:
        return cs_real.Exscan(from, to, r->count, r->type, op, comm);
    case CS_KIND_Barrier:
        return cs_real.Barrier(comm);
    default:
        return file_call_to_library(arguments);
    }
}
