#include "call/device.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

#include "call/flow.h"

/* From the CUDA driver API, whose header the build does not need. */
enum {
    CUDA_SUCCESS = 0,
    CUDA_INVALID_VALUE = 1,
    CUDA_NOT_INITIALIZED = 3,
    CUDA_MEMORY_TYPE = 2,
    CUDA_HOST_MEMORY = 1
};
typedef int cuda_query(void *value, int attribute, unsigned long long address);

atomic_bool cs_device_runtime_seen;

static _Atomic unsigned long long loads_seen;
static cuda_query *_Atomic ask_cuda;
static atomic_bool has_rocm;

static int read_loads(struct dl_phdr_info *module, size_t size, void *loads)
{
    (void)size;
    *(unsigned long long *)loads = module->dlpi_adds;
    return 1;
}

/* The handles stay open, so that a runtime cannot be unloaded under a query. */
static void open_runtimes(void)
{
    void *cuda = ask_cuda ? NULL : dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (cuda) {
        cuda_query *query;
        *(void **)&query = dlsym(cuda, "cuPointerGetAttribute");
        ask_cuda = query;
    }
    if (!has_rocm && dlopen("libhsa-runtime64.so.1", RTLD_LAZY | RTLD_NOLOAD))
        has_rocm = true;
}

void cs_device_look_for_runtimes(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    if (loads != loads_seen) {
        open_runtimes();
        cs_device_runtime_seen = ask_cuda || has_rocm;
        loads_seen = loads;
    }
}

static bool is_host_memory(intptr_t address)
{
    if (has_rocm)
        return false;
    unsigned memory = 0;
    int result = ask_cuda(&memory, CUDA_MEMORY_TYPE, (unsigned long long)address);
    /* The driver calls an address that it never saw an invalid value. */
    return result == CUDA_SUCCESS ? memory == CUDA_HOST_MEMORY
                                  : result == CUDA_INVALID_VALUE || result == CUDA_NOT_INITIALIZED;
}

bool cs_device_holds(const cs_flow *flow)
{
    if (!flow->bytes)
        return false;
    if (flow->shape->spread < CS_PLACED)
        return !is_host_memory(flow->low) || !is_host_memory(flow->high - 1);
    /* Displacements can reach from one allocation into another. */
    for (const cs_block *block = flow->blocks; block < flow->blocks + flow->count; block++)
        if (block->bytes && !is_host_memory(cs_block_low(block)))
            return true;
    return false;
}
