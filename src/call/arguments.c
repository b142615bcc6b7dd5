#include "call/arguments.h"

#include "base/real.h"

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
    default:
        return MPI_ERR_INTERN;
    }
}
