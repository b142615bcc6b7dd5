/* libhsa-runtime64.so.1, after hsa.h and hsa_ext_amd.h. */
#include <string.h>

#include "mock.h"

enum { SUCCESS = 0, OUT_OF_RESOURCES = 0x1008, NOT_INITIALIZED = 0x100B };
enum { TYPE_UNKNOWN, TYPE_HSA, TYPE_LOCKED, TYPE_GRAPHICS, TYPE_IPC };
enum { AGENT_INFO_DEVICE = 17, DEVICE_TYPE_CPU = 0, DEVICE_TYPE_GPU = 1 };
enum { HIDDEN_AGENT, CPU_AGENT, GPU_AGENT };

typedef struct {
    uint32_t size, type;
    const void *agent_base, *host_base;
    size_t bytes;
    void *user_data;
    uint64_t owner;
    uint32_t global_flags;
} answer;

mock_runtime mock;

MOCK_FUNCTION(hsa_init, void)
{
    __builtin_abort();
}

MOCK_FUNCTION(hsa_amd_pointer_info, const void *pointer, void *info, void *alloc, void *count, void *agents)
{
    static const answer answers[] = {
        [MOCK_UNKNOWN] = {.type = TYPE_UNKNOWN},
        [MOCK_PINNED] = {.type = TYPE_HSA, .owner = CPU_AGENT},
        [MOCK_REGISTERED] = {.type = TYPE_LOCKED, .owner = GPU_AGENT},
        [MOCK_DEVICE] = {.type = TYPE_HSA, .owner = GPU_AGENT},
        [MOCK_MANAGED] = {.type = TYPE_HSA, .owner = HIDDEN_AGENT},
        [MOCK_IMPORTED] = {.type = TYPE_IPC, .owner = HIDDEN_AGENT},
    };
    MOCK_REQUIRE(pointer && info && *(uint32_t *)info && !alloc && !count && !agents);
    if (!mock.drivers)
        return NOT_INITIALIZED;
    const mock_memory memory = mock_memory_at((uintptr_t)pointer);
    if (memory == MOCK_FAILING)
        return OUT_OF_RESOURCES;
    answer found = answers[memory];
    found.size = *(uint32_t *)info < sizeof found ? *(uint32_t *)info : sizeof found;
    memcpy(info, &found, found.size);
    return SUCCESS;
}

MOCK_FUNCTION(hsa_agent_get_info, uint64_t agent, int attribute, void *value)
{
    MOCK_REQUIRE(mock.drivers && (agent == CPU_AGENT || agent == GPU_AGENT) &&
                 attribute == AGENT_INFO_DEVICE);
    *(int *)value = agent == CPU_AGENT ? DEVICE_TYPE_CPU : DEVICE_TYPE_GPU;
    return SUCCESS;
}
