/* Loads jansson, libdw and libunwind into a link-map namespace of their own. They and what they need, zlib
 * for one, then share no symbol, soname or state with the program, even where it uses the same files.
 *
 * The namespace has its own C library. So no FILE, locale or errno crosses over, and memory is freed on the
 * side that allocated it. Static copies would be simpler, but distributions ship none that fit a shared
 * library. */
#ifndef CS_BASE_DEPENDENCY_H
#define CS_BASE_DEPENDENCY_H

#include <stdbool.h>

/* Opens the file that configure found, or else one of that name on the loader's path. On failure, returns
 * NULL and leaves the cause in dlerror. Only on the program's threads, since it takes the loader's lock. */
void *cs_dependency_open(const char *path);

/* Before a thread calls one of the libraries: even their printf needs it. */
void cs_dependencies_prepare_thread(void);

/* False where the loader had no namespace left, and the libraries are only RTLD_LOCAL. They may then be the
 * program's too, and nothing in them may be changed. */
bool cs_dependencies_are_private(void);

#endif
