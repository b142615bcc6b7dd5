/* Sanitizer runtimes, which work only where they are loaded before every other library. */
#ifndef CS_CLI_SANITIZER_H
#define CS_CLI_SANITIZER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether the first `length` bytes of `library`, a name or a path, stand for such a runtime. */
bool cs_sanitizer_is_runtime(const char *library, size_t length);

/* Whether the program or library `file` is linked with one, and by which name. A file without a slash is
 * looked for on the PATH. False too for a script, and for what cannot be read. */
bool cs_sanitizer_needed_by(const char *file, char runtime[PATH_MAX]);

#endif
