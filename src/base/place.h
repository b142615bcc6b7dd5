/* An address in the program, in a form that holds in every process and run. All zero: unknown. */
#ifndef CS_BASE_PLACE_H
#define CS_BASE_PLACE_H

#include <stdint.h>

typedef struct {
    uint64_t module; /* a hash of the file name, without its directory */
    uint64_t offset;
} cs_place;

#endif
