/* PERSISTENT(Bcast) is MPI_Bcast_init, which Open MPI had before MPI 4 as MPIX_Bcast_init. */
#ifndef TESTS_SUPPORT_PERSISTENT_H
#define TESTS_SUPPORT_PERSISTENT_H

#include <mpi.h>

#ifdef HAVE_PMPI_BCAST_INIT
#define PERSISTENT(name) MPI_##name##_init
#else
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#endif

#endif
