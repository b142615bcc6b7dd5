/* `ulimit -v`, under which every mapping of ours, even an untouched one, is taken from the program. */
#ifndef CS_BASE_ADDRESS_SPACE_H
#define CS_BASE_ADDRESS_SPACE_H

#include <stdint.h>

#define CS_UNLIMITED INT64_MAX

/* The bytes that the process may still map, or CS_UNLIMITED. */
int64_t cs_address_space_left(void);

#endif
