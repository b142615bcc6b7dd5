dnl CS_STACK_LIBRARIES: libunwind walks stacks and libdw names their frames. Sets STACK_CFLAGS and STACK_LIBS.
AC_DEFUN([CS_STACK_LIBRARIES], [
  PKG_CHECK_MODULES([STACK], [libunwind libdw])
])
