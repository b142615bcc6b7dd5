dnl CS_TEST_TOOLS: what only the tests need. The library builds and installs without any of it.
AC_DEFUN([CS_TEST_TOOLS], [
  PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
  PKG_CHECK_MODULES([FFTW], [fftw3], [], [AC_MSG_WARN([make check needs FFTW with MPI])])
  PKG_CHECK_MODULES([HDF5], [hdf5-openmpi], [], [AC_MSG_WARN([make check needs parallel HDF5])])
  PKG_CHECK_MODULES([PNETCDF], [pnetcdf], [], [AC_MSG_WARN([make check needs PnetCDF])])

  AC_ARG_VAR([PYTHON], [the Python that has pytest, jsonschema and mpi4py (default: the system's)])
  AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin$PATH_SEPARATOR$PATH])

  dnl Plain variables and rules: AC_PROG_CXX and AC_PROG_FC would make libtool demand both compilers.
  CS_MPI_TOOL([MPIEXEC], [mpiexec], [launcher])
  CS_MPI_TOOL([MPICXX], [mpicxx], [C++ compiler])
  CS_MPI_TOOL([MPIFC], [mpifort], [Fortran compiler])
])

dnl CS_MPI_TOOL(VARIABLE, PROGRAM, WHAT): the sibling of $CC, so that mpicc.mpich gives mpiexec.mpich.
AC_DEFUN([CS_MPI_TOOL], [
  AC_ARG_VAR([$1], [the MPI $3 for the tests (default: the $2 that goes with CC)])
  AS_IF([test -z "$$1"], [
    AS_CASE([$CC],
      [*mpicc*], [$1=`AS_ECHO(["$CC"]) | sed 's/ .*//; s/\(.*\)mpicc/\1$2/'`],
      [$1=$2])])
])
