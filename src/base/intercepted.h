/* The one list of the MPI calls that collshim exports. Kinds, names and the real entry points follow from it.
 */
#ifndef CS_BASE_INTERCEPTED_H
#define CS_BASE_INTERCEPTED_H

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* clang-format off */
/* FORMS(X, blocking name, nonblocking name) */
#define CS_COLLECTIVES(FORMS, X) \
    FORMS(X, Alltoall, Ialltoall) \
    FORMS(X, Alltoallv, Ialltoallv) \
    FORMS(X, Alltoallw, Ialltoallw) \
    FORMS(X, Scatter, Iscatter) \
    FORMS(X, Scatterv, Iscatterv) \
    FORMS(X, Reduce_scatter, Ireduce_scatter) \
    FORMS(X, Reduce_scatter_block, Ireduce_scatter_block) \
    FORMS(X, Bcast, Ibcast) \
    FORMS(X, Gather, Igather) \
    FORMS(X, Gatherv, Igatherv) \
    FORMS(X, Allgather, Iallgather) \
    FORMS(X, Allgatherv, Iallgatherv) \
    FORMS(X, Reduce, Ireduce) \
    FORMS(X, Allreduce, Iallreduce) \
    FORMS(X, Scan, Iscan) \
    FORMS(X, Exscan, Iexscan) \
    FORMS(X, Barrier, Ibarrier)

/* Persistent collectives came with MPI 4. Open MPI had them before, as MPIX_. */
#if MPI_VERSION >= 4
#define CS_IF_PERSISTENT(...) __VA_ARGS__
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define CS_IF_PERSISTENT(...) __VA_ARGS__
#define MPI_Alltoall_init MPIX_Alltoall_init
#define PMPI_Alltoall_init PMPIX_Alltoall_init
#define MPI_Alltoallv_init MPIX_Alltoallv_init
#define PMPI_Alltoallv_init PMPIX_Alltoallv_init
#define MPI_Alltoallw_init MPIX_Alltoallw_init
#define PMPI_Alltoallw_init PMPIX_Alltoallw_init
#define MPI_Scatter_init MPIX_Scatter_init
#define PMPI_Scatter_init PMPIX_Scatter_init
#define MPI_Scatterv_init MPIX_Scatterv_init
#define PMPI_Scatterv_init PMPIX_Scatterv_init
#define MPI_Reduce_scatter_init MPIX_Reduce_scatter_init
#define PMPI_Reduce_scatter_init PMPIX_Reduce_scatter_init
#define MPI_Reduce_scatter_block_init MPIX_Reduce_scatter_block_init
#define PMPI_Reduce_scatter_block_init PMPIX_Reduce_scatter_block_init
#define MPI_Bcast_init MPIX_Bcast_init
#define PMPI_Bcast_init PMPIX_Bcast_init
#define MPI_Gather_init MPIX_Gather_init
#define PMPI_Gather_init PMPIX_Gather_init
#define MPI_Gatherv_init MPIX_Gatherv_init
#define PMPI_Gatherv_init PMPIX_Gatherv_init
#define MPI_Allgather_init MPIX_Allgather_init
#define PMPI_Allgather_init PMPIX_Allgather_init
#define MPI_Allgatherv_init MPIX_Allgatherv_init
#define PMPI_Allgatherv_init PMPIX_Allgatherv_init
#define MPI_Reduce_init MPIX_Reduce_init
#define PMPI_Reduce_init PMPIX_Reduce_init
#define MPI_Allreduce_init MPIX_Allreduce_init
#define PMPI_Allreduce_init PMPIX_Allreduce_init
#define MPI_Scan_init MPIX_Scan_init
#define PMPI_Scan_init PMPIX_Scan_init
#define MPI_Exscan_init MPIX_Exscan_init
#define PMPI_Exscan_init PMPIX_Exscan_init
#define MPI_Barrier_init MPIX_Barrier_init
#define PMPI_Barrier_init PMPIX_Barrier_init
#else
#define CS_IF_PERSISTENT(...)
#endif

/* The name of an entry point as text, such as CS_SYMBOL(MPI_Bcast_init). */
#define CS_SYMBOL(name) CS_QUOTED(name)
#define CS_QUOTED(name) #name

#define CS_EACH_FORM(X, blocking, nonblocking) X(blocking) X(nonblocking) CS_IF_PERSISTENT(X(blocking##_init))

#define CS_INTERCEPTED(X) \
    CS_COLLECTIVES(CS_EACH_FORM, X) \
    X(Comm_dup) X(Comm_dup_with_info) X(Comm_idup) X(Comm_create) X(Comm_create_group) X(Comm_split) \
    X(Comm_split_type) X(Cart_create) X(Cart_sub) X(Graph_create) X(Dist_graph_create) \
    X(Dist_graph_create_adjacent) X(Intercomm_create) X(Intercomm_merge) \
    X(Comm_free) X(Comm_disconnect) X(Comm_set_name) \
    X(File_open) X(File_close) X(File_set_view) X(File_sync) X(File_set_atomicity) X(File_set_info) \
    X(File_set_size) X(File_preallocate) \
    X(File_read_all) X(File_read_at_all) X(File_write_all) X(File_write_at_all) \
    X(File_read_all_begin) X(File_read_at_all_begin) X(File_write_all_begin) X(File_write_at_all_begin) \
    X(File_read_all_end) X(File_read_at_all_end) X(File_write_all_end) X(File_write_at_all_end) \
    X(File_iread_all) X(File_iread_at_all) X(File_iwrite_all) X(File_iwrite_at_all) \
    X(File_read) X(File_write) X(File_seek) X(File_iread) X(File_iread_at) X(File_iwrite) X(File_iwrite_at) \
    X(File_read_shared) X(File_write_shared) X(File_iread_shared) X(File_iwrite_shared) X(File_seek_shared) \
    X(File_read_ordered) X(File_read_ordered_begin) X(File_read_ordered_end) \
    X(File_write_ordered) X(File_write_ordered_begin) X(File_write_ordered_end) \
    X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome) \
    X(Start) X(Startall) X(Request_free) X(Request_get_status) \
    X(Init) X(Init_thread) X(Finalize) X(Pcontrol)
/* clang-format on */

#endif
