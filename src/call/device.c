#include "call/device.h"

#include <link.h>
#include <stdatomic.h>

#include "call/device_runtime.h"
#include "call/flow.h"

static const cs_device_runtime *const runtimes[] = {&cs_device_cuda, &cs_device_rocm, &cs_device_level_zero};
enum { RUNTIME_COUNT = CS_LENGTH(runtimes) };

/* A runtime that is loaded but not bound cannot be asked, so any address may be its own. */
enum { ABSENT, UNBOUND, BOUND };
static atomic_int states[RUNTIME_COUNT];

atomic_bool cs_device_runtime_seen;

static _Atomic unsigned long long loads_seen;

static int read_loads(struct dl_phdr_info *module, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds;
    return 1;
}

/* The handle stays open, so that the runtime cannot be unloaded under a query. One thread binds it, and no
 * other waits for that: it may hold the loader's lock, in a constructor. */
static void open_runtime(int index)
{
    void *library = dlopen(runtimes[index]->soname, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    cs_device_runtime_seen = true;
    if (atomic_compare_exchange_strong(&states[index], &(int){ABSENT}, UNBOUND) &&
        runtimes[index]->bind(library))
        states[index] = BOUND;
}

void cs_device_look_for_runtimes(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    if (loads == loads_seen)
        return;
    for (int index = 0; index < RUNTIME_COUNT; index++)
        if (states[index] == ABSENT)
            open_runtime(index);
    dlerror(); /* the program's next dlerror must not tell of these lookups */
    loads_seen = loads;
}

static bool may_be_device_memory(intptr_t address)
{
    for (int index = 0; index < RUNTIME_COUNT; index++) {
        const int state = states[index];
        if (state == UNBOUND || (state == BOUND && runtimes[index]->may_hold(cs_address(NULL, address))))
            return true;
    }
    return false;
}

/* The pieces of a type can lie in several allocations. */
static bool holds_block(const cs_block *block)
{
    return may_be_device_memory(cs_block_low(block)) ||
           (!cs_block_is_dense(block) && may_be_device_memory(cs_block_high(block) - 1));
}

bool cs_device_holds(const cs_flow *flow)
{
    if (!flow->bytes)
        return false;
    if (flow->shape->spread < CS_PLACED)
        return may_be_device_memory(flow->low) || may_be_device_memory(flow->high - 1);
    /* Displacements can reach from one allocation into another. */
    for (const cs_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        if (block->bytes && holds_block(block))
            return true;
    return false;
}

void cs_device_stop(void)
{
    for (int index = 0; index < RUNTIME_COUNT; index++)
        if (states[index] == BOUND && runtimes[index]->stop)
            runtimes[index]->stop();
}
