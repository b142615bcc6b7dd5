/* libze_loader.so.1, after ze_api.h. A context's handle is its driver's. */
#include "mock.h"

enum { SUCCESS = 0, DEVICE_LOST = 0x70000001, NOT_AVAILABLE = 0x70010001, UNINITIALIZED = 0x78000001 };
enum { CONTEXT_DESC = 0xd, ALLOCATION_PROPERTIES = 0x17 };
enum { TYPE_UNKNOWN, TYPE_HOST, TYPE_DEVICE, TYPE_SHARED };

/* How both structures start. */
typedef struct {
    int stype;
    void *next;
    uint32_t flags_or_type;
} structure;

mock_runtime mock;
static char npu, gpu;

MOCK_FUNCTION(zeInit, uint32_t flags)
{
    (void)flags;
    __builtin_abort();
}

/* The loader lists a GPU's driver first, whichever was initialised first. */
MOCK_FUNCTION(zeDriverGet, uint32_t *count, void **drivers)
{
    if (!mock.drivers)
        return UNINITIALIZED;
    if (!*count || *count > (uint32_t)mock.drivers)
        *count = (uint32_t)mock.drivers;
    for (uint32_t index = 0; drivers && index < *count; index++)
        drivers[index] = index + 1 < (uint32_t)mock.drivers ? &gpu : &npu;
    return SUCCESS;
}

MOCK_FUNCTION(zeContextCreate, void *driver, const structure *desc, void **context)
{
    MOCK_REQUIRE(desc->stype == CONTEXT_DESC && !desc->next && !desc->flags_or_type);
    MOCK_REQUIRE((driver == &npu || driver == &gpu) && ++mock.contexts <= mock.drivers);
    *context = driver;
    return SUCCESS;
}

MOCK_FUNCTION(zeContextDestroy, void *context)
{
    MOCK_REQUIRE((context == &npu || context == &gpu) && mock.contexts-- > 0);
    return SUCCESS;
}

MOCK_FUNCTION(zeMemGetAllocProperties, void *context, const void *pointer, structure *properties,
              void **device)
{
    static const uint32_t types[] = {
        [MOCK_UNKNOWN] = TYPE_UNKNOWN, [MOCK_PINNED] = TYPE_HOST,    [MOCK_REGISTERED] = TYPE_UNKNOWN,
        [MOCK_DEVICE] = TYPE_DEVICE,   [MOCK_MANAGED] = TYPE_SHARED, [MOCK_IMPORTED] = TYPE_DEVICE,
    };
    MOCK_REQUIRE(pointer && properties->stype == ALLOCATION_PROPERTIES && !properties->next && !device);
    MOCK_REQUIRE(mock.contexts && (context == &npu || context == &gpu));
    const mock_memory memory = mock_memory_at((uintptr_t)pointer);
    if (context == &npu || memory == MOCK_FAILING)
        return context == &npu ? NOT_AVAILABLE : DEVICE_LOST;
    properties->flags_or_type = types[memory];
    return SUCCESS;
}
