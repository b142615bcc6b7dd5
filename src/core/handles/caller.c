#include "core/handles/caller.h"

#include "base/hash.h"
#include "base/real.h"
#include "trace/module.h"

enum { CALLERS_KEPT = 256 };

_Thread_local const MPI_Comm *cs_opening_comm;

static void restore(const MPI_Comm **outer)
{
    cs_opening_comm = *outer;
}

bool cs_show_library_call(cs_kind kind, const cs_communicator *communicator, const void *caller)
{
    return communicator &&
           cs_library_wait_begin(communicator->channel.id, communicator->name, 0, kind, caller,
                                 &(cs_board_wait){.origin = cs_origin_of(communicator)});
}

int cs_open_in_library(MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *handle)
{
    __attribute__((cleanup(restore), unused)) const MPI_Comm *outer = cs_opening_comm;
    cs_opening_comm = &comm;
    __attribute__((cleanup(cs_library_wait_end), unused)) const bool is_shown =
        cs_show_library_call(CS_KIND_File_open, cs_registry_find(comm), __builtin_return_address(0));
    return cs_real.File_open(comm, path, mode, info, handle);
}

/* The library proper, or a component of Open MPI's. The language bindings call for the program. */
static bool lies_in_library(const void *address)
{
    uint64_t offset;
    const cs_module *module = cs_module_at(address, &offset);
    return module && *module->loaded_as &&
           (module == cs_module_at(*(void **)&cs_real.Init, &offset) ||
            strncmp(module->name, "mca_", 4) == 0);
}

bool cs_caller_is_library(const void *caller)
{
    static _Atomic uintptr_t kept[CALLERS_KEPT]; /* a caller, with the answer in the low bit */
    _Atomic uintptr_t *place = &kept[((uintptr_t)caller * CS_GOLDEN >> 32) % CALLERS_KEPT];
    uintptr_t entry = atomic_load_explicit(place, memory_order_relaxed);
    if ((entry | 1) != ((uintptr_t)caller | 1))
        *place = entry = ((uintptr_t)caller & ~(uintptr_t)1) | lies_in_library(caller);
    return entry & 1;
}
