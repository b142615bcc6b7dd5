dnl CS_CHECK_MPICC: the compiler must be an MPI wrapper, since the library is built once per MPI.
AC_DEFUN([CS_CHECK_MPICC], [
  AC_CHECK_FUNC([PMPI_Comm_idup], [],
    [AC_MSG_ERROR([$CC does not link MPI 3 programs. Name an MPI compiler wrapper: ./configure CC=mpicc.mpich])])
])

dnl CS_MPI_KIND: sets MPI_NAME to openmpi, mpich or other, and MPI_RELEASE to its major version.
AC_DEFUN([CS_MPI_KIND], [
  AC_CHECK_DECL([OMPI_MAJOR_VERSION], [MPI_NAME=openmpi cs_release=OMPI_MAJOR_VERSION],
    [AC_CHECK_DECL([MPICH_NUMVERSION], [MPI_NAME=mpich cs_release='MPICH_NUMVERSION / 10000000'],
      [MPI_NAME=other cs_release=0], [[#include <mpi.h>]])], [[#include <mpi.h>]])
  AC_COMPUTE_INT([MPI_RELEASE], [$cs_release], [[#include <mpi.h>]], [MPI_RELEASE=0])
  AC_SUBST([MPI_NAME])
  AC_SUBST([MPI_RELEASE])
])
