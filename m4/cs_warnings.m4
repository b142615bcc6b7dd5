dnl CS_WARNINGS: strict warnings for the source; --enable-werror makes them errors.
AC_DEFUN([CS_WARNINGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings in src/ as errors])])
  WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes"
  WARNING_CFLAGS="$WARNING_CFLAGS -Wformat=2 -Wundef -Wvla -Wwrite-strings"
  dnl MPICH's MPI_STATUSES_IGNORE is the address 1, which gcc 12 and later would take for an array without room.
  AS_IF([test $MPI_NAME = mpich], [
    cs_saved_cflags=$CFLAGS
    CFLAGS="$CFLAGS -Werror --param=min-pagesize=0"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM], [WARNING_CFLAGS="$WARNING_CFLAGS --param=min-pagesize=0"])
    CFLAGS=$cs_saved_cflags])
  AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
  AC_SUBST([WARNING_CFLAGS])
])
