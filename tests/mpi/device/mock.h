/* Stand-ins for the GPU runtimes, which answer as the documentation says. Each calls one range of ordinary
 * memory its own, and aborts where it is misused, or initialised by another than the test's program. */
#ifndef TESTS_DEVICE_MOCK_H
#define TESTS_DEVICE_MOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    MOCK_UNKNOWN,
    MOCK_PINNED,     /* host memory that the runtime allocated */
    MOCK_REGISTERED, /* host memory that it locked */
    MOCK_DEVICE,
    MOCK_MANAGED,
    MOCK_IMPORTED, /* another process's device memory */
    MOCK_FAILING,  /* the query fails */
} mock_memory;

typedef struct {
    int drivers; /* 0 until it is initialised. Level Zero's first is an NPU's, and its second a GPU's. */
    const void *start;
    size_t length;
    mock_memory memory;
    int contexts;
} mock_runtime;

#define MOCK_EXPORT __attribute__((visibility("default")))

extern MOCK_EXPORT mock_runtime mock;

static inline mock_memory mock_memory_at(uintptr_t address)
{
    return address - (uintptr_t)mock.start < mock.length ? mock.memory : MOCK_UNKNOWN;
}

/* Declares and begins a function of the runtime. Their results are enums. */
#define MOCK_FUNCTION(name, ...)       \
    MOCK_EXPORT int name(__VA_ARGS__); \
    int name(__VA_ARGS__)

#define MOCK_REQUIRE(condition) ((condition) ? (void)0 : __builtin_abort())

#endif
