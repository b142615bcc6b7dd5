/* The one list of the MPI calls that collshim exports. Kinds, names and the real entry points follow from it.
 */
#ifndef CS_BASE_INTERCEPTED_H
#define CS_BASE_INTERCEPTED_H

/* The front defines CS_EVERY_MPI, and gets the names that any backend has. */
#ifndef CS_EVERY_MPI
#include <mpi.h>
#endif
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* clang-format off */
/* Persistent collectives came with MPI 4. Open MPI had them before, as MPIX_. */
#if defined(HAVE_PMPI_BCAST_INIT) || defined(CS_EVERY_MPI)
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
#define MPI_Neighbor_allgather_init MPIX_Neighbor_allgather_init
#define PMPI_Neighbor_allgather_init PMPIX_Neighbor_allgather_init
#define MPI_Neighbor_allgatherv_init MPIX_Neighbor_allgatherv_init
#define PMPI_Neighbor_allgatherv_init PMPIX_Neighbor_allgatherv_init
#define MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init
#define PMPI_Neighbor_alltoall_init PMPIX_Neighbor_alltoall_init
#define MPI_Neighbor_alltoallv_init MPIX_Neighbor_alltoallv_init
#define PMPI_Neighbor_alltoallv_init PMPIX_Neighbor_alltoallv_init
#define MPI_Neighbor_alltoallw_init MPIX_Neighbor_alltoallw_init
#define PMPI_Neighbor_alltoallw_init PMPIX_Neighbor_alltoallw_init
#else
#define CS_IF_PERSISTENT(...)
#endif

#define CS_PERSISTENT_COLLECTIVES(X) \
    X(Alltoall_init) X(Alltoallv_init) X(Alltoallw_init) X(Scatter_init) X(Scatterv_init) \
    X(Reduce_scatter_init) X(Reduce_scatter_block_init) X(Bcast_init) X(Gather_init) X(Gatherv_init) \
    X(Allgather_init) X(Allgatherv_init) X(Reduce_init) X(Allreduce_init) X(Scan_init) X(Exscan_init) \
    X(Barrier_init) X(Neighbor_allgather_init) X(Neighbor_allgatherv_init) X(Neighbor_alltoall_init) \
    X(Neighbor_alltoallv_init) X(Neighbor_alltoallw_init)

/* The name of an entry point as text, such as CS_SYMBOL(MPI_Bcast_init). */
#define CS_SYMBOL(name) CS_QUOTED(name)
#define CS_QUOTED(name) #name

#if defined(HAVE_PMPI_BCAST_C) || defined(CS_EVERY_MPI)
#define CS_IF_LARGE_COUNTS(...) __VA_ARGS__
#else
#define CS_IF_LARGE_COUNTS(...)
#endif

#if defined(HAVE_PMPI_COMM_IDUP_WITH_INFO) || defined(CS_EVERY_MPI)
#define CS_IF_IDUP_WITH_INFO(...) __VA_ARGS__
#else
#define CS_IF_IDUP_WITH_INFO(...)
#endif

#if defined(HAVE_PMPI_ISENDRECV) || defined(CS_EVERY_MPI)
#define CS_IF_ISENDRECV(...) __VA_ARGS__
#else
#define CS_IF_ISENDRECV(...)
#endif

#if defined(HAVE_PMPI_SESSION_INIT) || defined(CS_EVERY_MPI)
#define CS_IF_SESSIONS(...) __VA_ARGS__
#else
#define CS_IF_SESSIONS(...)
#endif

#if defined(HAVE_PMPI_REQUEST_GET_STATUS_ALL) || defined(CS_EVERY_MPI)
#define CS_IF_STATUS_OF_MANY(...) __VA_ARGS__
#else
#define CS_IF_STATUS_OF_MANY(...)
#endif

#if defined(OPEN_MPI) || defined(CS_EVERY_MPI)
#define CS_IF_OPEN_MPI(...) __VA_ARGS__
#else
#define CS_IF_OPEN_MPI(...)
#endif

#define CS_PLAIN_FORM(X, name) X(name)
#define CS_LARGE_FORM(X, name) X(name##_c)
#define CS_COLLECTIVE(FORM, X, blocking, nonblocking) \
    FORM(X, blocking) FORM(X, nonblocking) CS_IF_PERSISTENT(FORM(X, blocking##_init))

/* The calls that take a count. MPI 4 gives each a second form, X_c, whose counts are MPI_Count. */
#define CS_COUNTED(FORM, X) \
    CS_COLLECTIVE(FORM, X, Alltoall, Ialltoall) \
    CS_COLLECTIVE(FORM, X, Alltoallv, Ialltoallv) \
    CS_COLLECTIVE(FORM, X, Alltoallw, Ialltoallw) \
    CS_COLLECTIVE(FORM, X, Scatter, Iscatter) \
    CS_COLLECTIVE(FORM, X, Scatterv, Iscatterv) \
    CS_COLLECTIVE(FORM, X, Reduce_scatter, Ireduce_scatter) \
    CS_COLLECTIVE(FORM, X, Reduce_scatter_block, Ireduce_scatter_block) \
    CS_COLLECTIVE(FORM, X, Bcast, Ibcast) \
    CS_COLLECTIVE(FORM, X, Gather, Igather) \
    CS_COLLECTIVE(FORM, X, Gatherv, Igatherv) \
    CS_COLLECTIVE(FORM, X, Allgather, Iallgather) \
    CS_COLLECTIVE(FORM, X, Allgatherv, Iallgatherv) \
    CS_COLLECTIVE(FORM, X, Reduce, Ireduce) \
    CS_COLLECTIVE(FORM, X, Allreduce, Iallreduce) \
    CS_COLLECTIVE(FORM, X, Scan, Iscan) \
    CS_COLLECTIVE(FORM, X, Exscan, Iexscan) \
    CS_COLLECTIVE(FORM, X, Neighbor_allgather, Ineighbor_allgather) \
    CS_COLLECTIVE(FORM, X, Neighbor_allgatherv, Ineighbor_allgatherv) \
    CS_COLLECTIVE(FORM, X, Neighbor_alltoall, Ineighbor_alltoall) \
    CS_COLLECTIVE(FORM, X, Neighbor_alltoallv, Ineighbor_alltoallv) \
    CS_COLLECTIVE(FORM, X, Neighbor_alltoallw, Ineighbor_alltoallw) \
    FORM(X, File_read_all) FORM(X, File_read_at_all) FORM(X, File_write_all) FORM(X, File_write_at_all) \
    FORM(X, File_read_all_begin) FORM(X, File_read_at_all_begin) \
    FORM(X, File_write_all_begin) FORM(X, File_write_at_all_begin) \
    FORM(X, File_iread_all) FORM(X, File_iread_at_all) FORM(X, File_iwrite_all) FORM(X, File_iwrite_at_all) \
    FORM(X, File_read) FORM(X, File_write) FORM(X, File_read_at) FORM(X, File_write_at) \
    FORM(X, File_iread) FORM(X, File_iread_at) FORM(X, File_iwrite) FORM(X, File_iwrite_at) \
    FORM(X, File_read_shared) FORM(X, File_write_shared) \
    FORM(X, File_iread_shared) FORM(X, File_iwrite_shared) \
    FORM(X, File_read_ordered) FORM(X, File_read_ordered_begin) \
    FORM(X, File_write_ordered) FORM(X, File_write_ordered_begin) \
    FORM(X, Send) FORM(X, Isend) FORM(X, Send_init) FORM(X, Ssend) FORM(X, Issend) FORM(X, Ssend_init) \
    FORM(X, Rsend) FORM(X, Irsend) FORM(X, Rsend_init) FORM(X, Bsend) FORM(X, Ibsend) FORM(X, Bsend_init) \
    FORM(X, Recv) FORM(X, Irecv) FORM(X, Recv_init) FORM(X, Sendrecv) FORM(X, Sendrecv_replace) \
    CS_IF_ISENDRECV(FORM(X, Isendrecv) FORM(X, Isendrecv_replace)) FORM(X, Buffer_detach) \
    FORM(X, Type_contiguous) FORM(X, Type_vector) FORM(X, Type_create_hvector) \
    FORM(X, Type_create_subarray) FORM(X, Type_get_contents) \
    FORM(X, Win_create) FORM(X, Win_allocate) FORM(X, Win_allocate_shared)

/* One name for each kind of call. */
#define CS_INTERCEPTED(X) \
    CS_COUNTED(CS_PLAIN_FORM, X) \
    CS_COLLECTIVE(CS_PLAIN_FORM, X, Barrier, Ibarrier) \
    X(Comm_dup) X(Comm_dup_with_info) X(Comm_idup) X(Comm_create) X(Comm_create_group) X(Comm_split) \
    X(Comm_split_type) X(Cart_create) X(Cart_sub) X(Graph_create) X(Dist_graph_create) \
    X(Dist_graph_create_adjacent) X(Intercomm_create) X(Intercomm_merge) \
    X(Comm_spawn) X(Comm_spawn_multiple) X(Comm_accept) X(Comm_connect) X(Comm_join) \
    CS_IF_IDUP_WITH_INFO(X(Comm_idup_with_info)) \
    CS_IF_SESSIONS(X(Session_init) X(Session_finalize)) \
    CS_IF_SESSIONS(X(Comm_create_from_group) X(Intercomm_create_from_groups)) \
    X(Comm_free) X(Comm_disconnect) X(Comm_set_name) \
    X(File_open) X(File_close) X(File_set_view) X(File_sync) X(File_set_atomicity) X(File_set_info) \
    X(File_get_size) X(File_set_size) X(File_preallocate) X(File_seek) X(File_seek_shared) X(File_get_position) \
    X(File_read_all_end) X(File_read_at_all_end) X(File_write_all_end) X(File_write_at_all_end) \
    X(File_read_ordered_end) X(File_write_ordered_end) \
    X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Test) X(Testall) X(Testany) X(Testsome) \
    X(Probe) X(Mprobe) X(Iprobe) X(Improbe) X(Cancel) X(Comm_set_errhandler) \
    X(Win_create_dynamic) X(Win_free) X(Win_fence) X(Win_post) X(Win_start) X(Win_complete) X(Win_wait) \
    X(Win_lock) X(Win_lock_all) X(Win_unlock) X(Win_unlock_all) X(Win_flush) X(Win_flush_all) \
    X(Type_commit) X(Type_set_name) X(Type_create_keyval) X(Type_set_attr) \
    CS_IF_OPEN_MPI(X(Type_c2f)) X(Type_free) X(Op_free) \
    X(Start) X(Startall) X(Request_free) X(Request_get_status) \
    CS_IF_STATUS_OF_MANY(X(Request_get_status_all) X(Request_get_status_any) X(Request_get_status_some)) \
    X(Init) X(Init_thread) X(Finalize) X(Abort) X(Pcontrol)

/* Every exported name. */
#define CS_ENTRY_POINTS(X) CS_INTERCEPTED(X) CS_IF_LARGE_COUNTS(CS_COUNTED(CS_LARGE_FORM, X))
/* clang-format on */

#endif
