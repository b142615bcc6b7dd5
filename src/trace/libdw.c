#include "trace/libdw.h"

#include <dlfcn.h>

#include "base/dependency.h"

cs_libdw_calls cs_libdw;

const char *cs_libdw_load(void)
{
    void *library = cs_dependency_open(CS_LIBDW);
    bool found = library != NULL;
#define RESOLVE(name) found = found && (*(void **)&cs_libdw.name = dlsym(library, #name));
    CS_LIBDW_FUNCTIONS(RESOLVE)
    if (!found)
        return dlerror();
    cs_libdw.elf_version(EV_CURRENT);
    cs_libdw.is_loaded = true;
    return NULL;
}

const char *cs_libdw_symbol(Dwfl_Module *symbols, int index, int type, GElf_Sym *symbol, GElf_Addr *address)
{
    const char *name = cs_libdw.dwfl_module_getsym_info(symbols, index, symbol, address, NULL, NULL, NULL);
    return name && *name && symbol->st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol->st_info) == type ? name
                                                                                                   : NULL;
}
