/* An address in the program, in a form that holds in every process and run. All zero: unknown. */
#ifndef CS_BASE_PLACE_H
#define CS_BASE_PLACE_H

#include <stdint.h>

typedef struct {
    uint64_t module; /* a hash of the file's name, without its directory, and of its build */
    uint64_t offset;
} cs_place;

#endif
