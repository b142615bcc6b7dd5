dnl CS_INSTRUMENTS: --enable-sanitizer and --enable-code-coverage. Sets INSTRUMENT_CFLAGS, for compiling and linking,
dnl and SANITIZERS.
AC_DEFUN([CS_INSTRUMENTS], [
  AC_ARG_ENABLE([sanitizer], [AS_HELP_STRING([--enable-sanitizer=LIST],
    [build with sanitizers: address, undefined or thread, with commas between @<:@address,undefined@:>@])])
  AC_ARG_ENABLE([code-coverage], [AS_HELP_STRING([--enable-code-coverage], [count the lines that run, for gcov])])

  AS_CASE([$enable_sanitizer],
    [''|no], [SANITIZERS=],
    [yes], [SANITIZERS=address,undefined],
    [SANITIZERS=$enable_sanitizer])
  INSTRUMENT_CFLAGS=
  AS_IF([test -n "$SANITIZERS"],
    [CS_INSTRUMENT([-fsanitize=$SANITIZERS -fno-sanitize-recover=all -fno-omit-frame-pointer])])
  AS_IF([test "x$enable_code_coverage" = xyes], [CS_INSTRUMENT([--coverage -fprofile-update=atomic])])
  AC_SUBST([INSTRUMENT_CFLAGS])
  AC_SUBST([SANITIZERS])
])

dnl CS_INSTRUMENT(FLAGS): adds the flags, or stops if the compiler cannot link with them.
AC_DEFUN([CS_INSTRUMENT], [
  AC_MSG_CHECKING([whether $CC links with $1])
  INSTRUMENT_CFLAGS="$INSTRUMENT_CFLAGS $1"
  cs_saved_cflags=$CFLAGS
  CFLAGS="$CFLAGS $INSTRUMENT_CFLAGS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM], [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([$CC cannot link with$INSTRUMENT_CFLAGS. config.log has its message.])])
  CFLAGS=$cs_saved_cflags
])
