dnl CS_CHECK_MPICC: the compiler must be an MPI wrapper, since the library is built once per MPI.
AC_DEFUN([CS_CHECK_MPICC], [
  AC_CHECK_FUNC([PMPI_Comm_idup], [],
    [AC_MSG_ERROR([$CC does not link MPI 3 programs. Name an MPI compiler wrapper: ./configure CC=mpicc.mpich])])
])
