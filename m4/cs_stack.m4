dnl CS_STACK_LIBRARIES: libunwind walks stacks and libdw names their frames. Sets STACK_CFLAGS and STACK_LIBS.
dnl
dnl libunwind is never linked. It defines _Unwind_RaiseException and backtrace as well, and as a dependency of a
dnl preloaded library it would serve them to the whole process. collshim opens CS_LIBUNWIND with RTLD_LOCAL,
dnl or else a file of that name on the loader's path.
AC_DEFUN([CS_STACK_LIBRARIES], [
  PKG_CHECK_MODULES([STACK], [libdw libelf])
  PKG_CHECK_MODULES([UNWIND], [libunwind])
  STACK_CFLAGS="$STACK_CFLAGS $UNWIND_CFLAGS"
  AC_MSG_CHECKING([for libunwind's shared library])
  cs_unwind_directory=`$PKG_CONFIG --variable=libdir libunwind`
  cs_unwind_soname=`$OBJDUMP -p "$cs_unwind_directory/libunwind.so" | $AWK '$[]1 == "SONAME" { print $[]2 }'`
  AS_IF([test -z "$cs_unwind_soname"], [AC_MSG_ERROR([there is no libunwind.so in $cs_unwind_directory])])
  AC_MSG_RESULT([$cs_unwind_directory/$cs_unwind_soname])
  AC_DEFINE_UNQUOTED([CS_LIBUNWIND], ["$cs_unwind_directory/$cs_unwind_soname"], [The file that holds unw_backtrace.])
])
