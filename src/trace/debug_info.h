/* What libdw holds of a module: its file and its debug file, open or mapped. That lasts only for
 * a batch of look-ups on one thread, so nothing is held of a library that the program has unloaded. */
#ifndef CS_TRACE_DEBUG_INFO_H
#define CS_TRACE_DEBUG_INFO_H

#include "base/descriptor.h"
#include "trace/functions.h"
#include "trace/module.h"

typedef struct {
    const cs_module *module;
    cs_fd file;
    struct Elf *elf; /* until libdw takes it */
    struct Dwfl *dwfl;
    struct Dwfl_Module *symbols;
    cs_functions functions;
} cs_debug_info;

typedef struct {
    cs_debug_info recent[4];
    unsigned opened;
} cs_debug_batch;

/* Around a batch, in which the program does not run on this thread. A batch within another is part of it. */
void cs_debug_batch_begin(cs_debug_batch *batch);
void cs_debug_batch_end(cs_debug_batch *batch);

/* Within a batch: takes the lock for libdw, which is not thread-safe, and returns the module's symbols. They
 * last until cs_debug_info_leave. NULL where its file is gone, is another build by now, or is too large for
 * the address space that is left. */
struct Dwfl_Module *cs_debug_info_enter(const cs_module *module);

/* The same on the program's threads, for many look-ups: the first few modules that cannot be unloaded stay
 * open. */
struct Dwfl_Module *cs_debug_info_enter_lasting(const cs_module *module, bool *stays_open);

/* Between entering and leaving, for symbols that are not NULL. */
cs_functions *cs_debug_info_functions(struct Dwfl_Module *symbols);

void cs_debug_info_leave(void);

#endif
