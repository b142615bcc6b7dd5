/* The one list of the MPI calls that collshim exports. Kinds, names and the real entry points follow from it.
 */
#ifndef CS_BASE_INTERCEPTED_H
#define CS_BASE_INTERCEPTED_H

/* clang-format off */
#define CS_INTERCEPTED(X) \
    X(Alltoall) X(Alltoallv) X(Alltoallw) X(Scatter) X(Scatterv) X(Reduce_scatter) X(Reduce_scatter_block) \
    X(Ialltoall) X(Ialltoallv) X(Ialltoallw) X(Iscatter) X(Iscatterv) X(Ireduce_scatter) \
    X(Ireduce_scatter_block) \
    X(Comm_dup) X(Comm_dup_with_info) X(Comm_idup) X(Comm_create) X(Comm_create_group) X(Comm_split) \
    X(Comm_split_type) X(Cart_create) X(Cart_sub) X(Graph_create) X(Dist_graph_create) \
    X(Dist_graph_create_adjacent) X(Intercomm_create) X(Intercomm_merge) \
    X(Comm_free) X(Comm_disconnect) X(Comm_set_name) \
    X(File_open) \
    X(Init) X(Init_thread) X(Finalize)
/* clang-format on */

#endif
