/* The functions in a module's symbol table. libdw decodes the whole table for each address, which takes
 * milliseconds in a large program. So it is decoded once for a batch of look-ups. */
#ifndef CS_TRACE_FUNCTIONS_H
#define CS_TRACE_FUNCTIONS_H

#include <stdint.h>

struct Dwfl_Module;

/* Zeroed at first. */
typedef struct {
    struct cs_function_range *ranges; /* for free() */
    int count;
} cs_functions;

/* The name of the function that holds the address, or NULL. Sets *into to the address's offset in it. */
const char *cs_function_at(cs_functions *functions, struct Dwfl_Module *symbols, uint64_t address,
                           uint64_t *into);

#endif
