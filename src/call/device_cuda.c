/* CUDA, through the driver API. The runtime API would initialise itself, and leave an error for
 * cudaGetLastError. */
#include <stdint.h>

#include "call/device_runtime.h"

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_DEINITIALIZED = 4,
    CUDA_ERROR_STUB_LIBRARY = 34,
    CUDA_ERROR_NO_DEVICE = 100,
};
enum { CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2, CU_MEMORYTYPE_HOST = 1 };

static int (*cuPointerGetAttribute)(void *value, int attribute, unsigned long long address);

static bool bind(void *library)
{
    return CS_DEVICE_BIND(library, cuPointerGetAttribute);
}

static bool may_hold(const void *address)
{
    unsigned type = 0;
    switch (cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (uintptr_t)address)) {
    case CUDA_SUCCESS:
        return type != CU_MEMORYTYPE_HOST;
    case CUDA_ERROR_INVALID_VALUE: /* an address that the driver has neither allocated nor registered */
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_STUB_LIBRARY:
    case CUDA_ERROR_NO_DEVICE:
        return false;
    default:
        return true;
    }
}

const cs_device_runtime cs_device_cuda = {.soname = "libcuda.so.1", .bind = bind, .may_hold = may_hold};
