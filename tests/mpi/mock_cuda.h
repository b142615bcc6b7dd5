/* A stand-in for the CUDA driver, libcuda.so.1, which calls one range of ordinary memory the device's. */
#ifndef TESTS_MOCK_CUDA_H
#define TESTS_MOCK_CUDA_H

#include <stddef.h>

#pragma GCC visibility push(default)

typedef void mock_claim_function(const void *start, size_t length);
mock_claim_function mock_claim;

/* As in cuda.h, with its enums as ints. */
int cuPointerGetAttribute(void *data, int attribute, unsigned long long pointer);

#pragma GCC visibility pop

#endif
