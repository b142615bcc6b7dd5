dnl CS_SPEED: sets SPEED_CFLAGS to those of these flags that the compiler takes. GCC clears a call's arguments with
dnl `rep stos`, and pairs up loads of what single stores have just written. Each stalls a small call.
AC_DEFUN([CS_SPEED], [
  cs_saved_CFLAGS=$CFLAGS
  for cs_flag in -mstringop-strategy=libcall -fno-tree-slp-vectorize; do
    AC_MSG_CHECKING([whether $CC takes $cs_flag])
    CFLAGS="$cs_saved_CFLAGS -Werror $cs_flag"
    AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int probe;])],
      [AC_MSG_RESULT([yes]); SPEED_CFLAGS="$SPEED_CFLAGS $cs_flag"], [AC_MSG_RESULT([no])])
  done
  CFLAGS=$cs_saved_CFLAGS
  AC_SUBST([SPEED_CFLAGS])
])
