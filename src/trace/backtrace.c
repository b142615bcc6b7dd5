#include "trace/backtrace.h"

#include <dlfcn.h>
#include <string.h>
#define UNW_LOCAL_ONLY
#include <libunwind.h>

static __typeof__(unw_backtrace) *walk;

const char *cs_backtrace_start(void)
{
    void *library = dlopen(CS_LIBUNWIND, RTLD_NOW | RTLD_LOCAL);
    if (!library) /* it has moved since configure ran, or lies elsewhere on this node */
        library = dlopen(strrchr(CS_LIBUNWIND, '/') + 1, RTLD_NOW | RTLD_LOCAL);
    if (library)
        *(void **)&walk = dlsym(library, "unw_backtrace");
    return walk ? NULL : dlerror();
}

int cs_backtrace(void **addresses, int room)
{
    return walk ? walk(addresses, room) : 0;
}
