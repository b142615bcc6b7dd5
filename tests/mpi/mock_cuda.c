#include "mock_cuda.h"

#include <stdint.h>

enum { CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1 };
enum { CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2, CU_MEMORYTYPE_DEVICE = 2 };

static uintptr_t device_start, device_length;

void mock_claim(const void *start, size_t length)
{
    device_start = (uintptr_t)start;
    device_length = length;
}

/* The driver refuses a pointer that it has neither allocated nor registered. */
int cuPointerGetAttribute(void *data, int attribute, unsigned long long pointer)
{
    if (pointer - device_start >= device_length || attribute != CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        return CUDA_ERROR_INVALID_VALUE;
    *(unsigned *)data = CU_MEMORYTYPE_DEVICE;
    return CUDA_SUCCESS;
}
