#include "base/real.h"

#include <dlfcn.h>

cs_real_calls cs_real;

void cs_real_resolve(void)
{
#define RESOLVE(name) *(void **)&cs_real.name = dlsym(RTLD_NEXT, CS_SYMBOL(PMPI_##name));
    CS_ENTRY_POINTS(RESOLVE)
}
