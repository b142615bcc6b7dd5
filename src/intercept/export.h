/* How an MPI entry point is exported. */
#ifndef CS_INTERCEPT_EXPORT_H
#define CS_INTERCEPT_EXPORT_H

#include "base/real.h"

/* Begins the definition of MPI_X. Fortran bindings call PMPI_X directly, so that is exported too, as an
 * alias. */
#define CS_ENTRY(name) CS_EXPANDED_ENTRY(name)
#define CS_EXPANDED_ENTRY(name)                                                        \
    __attribute__((visibility("default"),                                              \
                   alias(CS_SYMBOL(MPI_##name)))) __typeof__(PMPI_##name) PMPI_##name; \
    __attribute__((visibility("default"))) int MPI_##name

#define CS_CALLER __builtin_return_address(0)

/* In a call on the file `fh`: returns the refusal of `check`, if there is one. Declares `open`. */
#define CS_CHECK_FILE(check, name)                                   \
    cs_open_file *open;                                              \
    const int refusal = check(CS_KIND_##name, fh, CS_CALLER, &open); \
    if (refusal)                                                     \
    return refusal

#endif
