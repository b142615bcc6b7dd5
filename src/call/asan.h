/* AddressSanitizer in the program. It sees the MPI library's copies, which call memcpy, but not the loads and
 * stores of collshim's kernels. So it is shown the bytes that an algorithm is about to move. */
#ifndef CS_CALL_ASAN_H
#define CS_CALL_ASAN_H

#include "call/call.h"

extern bool cs_asan_present;

/* Sets cs_asan_present. */
void cs_asan_start(void);

void cs_asan_check_call(const cs_call *call);

/* Before an algorithm runs: has AddressSanitizer report the first byte of each block that the program may not
 * touch. Holes in a type, and what a read leaves alone past the end of a file, do not count. */
static inline void cs_asan_check(const cs_call *call)
{
    if (__builtin_expect(cs_asan_present, false))
        cs_asan_check_call(call);
}

#endif
