dnl CS_TEST_TOOLS: what only the tests need. The library builds and installs without any of it.
AC_DEFUN([CS_TEST_TOOLS], [
  PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
])
