/* A GPU runtime that can be asked about an address. The build needs none of their headers. */
#ifndef CS_CALL_DEVICE_RUNTIME_H
#define CS_CALL_DEVICE_RUNTIME_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *soname;
    /* Finds its functions in the loaded library. False where one is missing. */
    bool (*bind)(void *library);
    /* Whether the address is, or may be, the runtime's GPU memory. Thread-safe. It never initialises the
     * runtime: one that the program has not initialised holds no memory. */
    bool (*may_hold)(const void *address);
    void (*stop)(void); /* or NULL */
} cs_device_runtime;

extern const cs_device_runtime cs_device_cuda, cs_device_rocm, cs_device_level_zero;

/* Sets the pointer of that name to the library's function of that name, and tells whether there is one. */
#define CS_DEVICE_BIND(library, function) ((*(void **)&(function) = dlsym(library, #function)) != NULL)

#endif
