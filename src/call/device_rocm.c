/* ROCm, through the HSA runtime, on which HIP and OpenMP offload allocate. hipPointerGetAttributes would
 * initialise HIP, and can leave an error for hipGetLastError. */
#include <stddef.h>
#include <stdint.h>

#include "call/device_runtime.h"

enum { HSA_STATUS_SUCCESS = 0, HSA_STATUS_ERROR_NOT_INITIALIZED = 0x100B };
enum { HSA_EXT_POINTER_TYPE_UNKNOWN = 0, HSA_EXT_POINTER_TYPE_HSA = 1, HSA_EXT_POINTER_TYPE_LOCKED = 2 };
enum { HSA_AGENT_INFO_DEVICE = 17, HSA_DEVICE_TYPE_CPU = 0 };

typedef struct {
    uint64_t handle;
} hsa_agent;

/* The start of hsa_amd_pointer_info_t. The runtime fills in no more than `size` bytes. */
typedef struct {
    uint32_t size;
    int type;
    void *agent_base, *host_base;
    size_t bytes;
    void *user_data;
    hsa_agent owner;
} pointer_info;

static int (*hsa_amd_pointer_info)(const void *address, pointer_info *info, void *(*allocate)(size_t),
                                   uint32_t *agent_count, hsa_agent **agents);
static int (*hsa_agent_get_info)(hsa_agent agent, int attribute, void *value);

static bool bind(void *library)
{
    return CS_DEVICE_BIND(library, hsa_amd_pointer_info) && CS_DEVICE_BIND(library, hsa_agent_get_info);
}

/* A GPU that ROCR_VISIBLE_DEVICES hides is the null agent. */
static bool is_cpu(hsa_agent agent)
{
    int type;
    return agent.handle && hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type) == HSA_STATUS_SUCCESS &&
           type == HSA_DEVICE_TYPE_CPU;
}

static bool may_hold(const void *address)
{
    pointer_info info = {.size = sizeof info};
    const int status = hsa_amd_pointer_info(address, &info, NULL, NULL, NULL);
    if (status != HSA_STATUS_SUCCESS)
        return status != HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (info.type == HSA_EXT_POINTER_TYPE_HSA)
        return !is_cpu(info.owner);
    return info.type != HSA_EXT_POINTER_TYPE_UNKNOWN && info.type != HSA_EXT_POINTER_TYPE_LOCKED;
}

const cs_device_runtime cs_device_rocm = {
    .soname = "libhsa-runtime64.so.1", .bind = bind, .may_hold = may_hold};
