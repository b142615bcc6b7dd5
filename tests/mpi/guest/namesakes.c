/* Functions of the program's own that have the names of those in jansson, libdw, libelf and libunwind.
 * `run` must reach each of them, and nobody else any. */
#include <stdlib.h>

/* clang-format off */
#define NAMES(X) \
    X(json_object) X(json_array) X(json_string) X(json_object_get) X(json_delete) X(json_pack) X(json_loads) \
    X(dwfl_begin) X(dwarf_begin_elf) X(elf_begin) X(elf_version) X(gelf_getehdr) X(unw_backtrace)
/* clang-format on */

static int is_running;

#define DEFINE(name)     \
    long name(void);     \
    long name(void)      \
    {                    \
        if (!is_running) \
            abort();     \
        return 4711;     \
    }
NAMES(DEFINE)

int run(void);

int run(void)
{
    int wrong = 0;
    is_running = 1;
#define CALL(name) wrong += name() != 4711;
    NAMES(CALL)
    is_running = 0;
    return wrong;
}
