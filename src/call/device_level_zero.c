/* Level Zero. A query needs a context, so collshim makes one for each driver that the program has
 * initialised. Intel's GPU driver answers there for the allocations of all contexts, which MPICH and UCX rely
 * on too. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#include "call/device_runtime.h"

enum {
    ZE_RESULT_SUCCESS = 0,
    ZE_RESULT_ERROR_NOT_AVAILABLE = 0x70010001,
    ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001,
};
enum { ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES = 0x17 };
enum { ZE_MEMORY_TYPE_UNKNOWN = 0, ZE_MEMORY_TYPE_HOST = 1 };
enum { MAX_DRIVERS = 32 };

typedef struct {
    int stype;
    const void *next;
    uint32_t flags;
} context_desc;

typedef struct {
    int stype;
    void *next;
    int type;
    uint64_t id, page_size;
} allocation_properties;

static int (*zeDriverGet)(uint32_t *count, void **drivers);
static int (*zeContextCreate)(void *driver, const context_desc *desc, void **context);
static int (*zeContextDestroy)(void *context);
static int (*zeMemGetAllocProperties)(void *context, const void *address, allocation_properties *properties,
                                      void **device);

/* Entries are added under the lock, and those below `context_count` are read without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    void *driver, *context;
} contexts[MAX_DRIVERS];
static _Atomic uint32_t context_count;

static bool bind(void *library)
{
    return CS_DEVICE_BIND(library, zeDriverGet) && CS_DEVICE_BIND(library, zeContextCreate) &&
           CS_DEVICE_BIND(library, zeContextDestroy) && CS_DEVICE_BIND(library, zeMemGetAllocProperties);
}

static bool ensure_context(void *driver)
{
    const uint32_t count = context_count;
    for (uint32_t index = 0; index < count; index++)
        if (contexts[index].driver == driver)
            return true;
    const context_desc desc = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    if (count == MAX_DRIVERS || zeContextCreate(driver, &desc, &contexts[count].context) != ZE_RESULT_SUCCESS)
        return false;
    contexts[count].driver = driver;
    context_count = count + 1;
    return true;
}

static bool ensure_contexts(uint32_t count)
{
    void *drivers[MAX_DRIVERS];
    bool complete = count <= MAX_DRIVERS && zeDriverGet(&count, drivers) == ZE_RESULT_SUCCESS;
    pthread_mutex_lock(&lock);
    for (uint32_t index = 0; complete && index < count; index++)
        complete = ensure_context(drivers[index]);
    pthread_mutex_unlock(&lock);
    return complete;
}

static bool context_may_hold(void *context, const void *address)
{
    allocation_properties properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    const int result = zeMemGetAllocProperties(context, address, &properties, NULL);
    /* Intel's NPU driver answers with this error, in place of the unknown type. */
    if (result != ZE_RESULT_SUCCESS)
        return result != ZE_RESULT_ERROR_NOT_AVAILABLE;
    return properties.type != ZE_MEMORY_TYPE_UNKNOWN && properties.type != ZE_MEMORY_TYPE_HOST;
}

/* The drivers are counted each time, since the program may initialise another at any time. */
static bool may_hold(const void *address)
{
    uint32_t drivers = 0;
    const int result = zeDriverGet(&drivers, NULL);
    if (result != ZE_RESULT_SUCCESS)
        return result != ZE_RESULT_ERROR_UNINITIALIZED;
    if (drivers > context_count && !ensure_contexts(drivers))
        return true;
    for (uint32_t index = 0; index < context_count; index++)
        if (context_may_hold(contexts[index].context, address))
            return true;
    return false;
}

static void stop(void)
{
    while (context_count)
        zeContextDestroy(contexts[--context_count].context);
}

const cs_device_runtime cs_device_level_zero = {"libze_loader.so.1", bind, may_hold, stop};
