/* The calling thread's return addresses. */
#ifndef CS_TRACE_BACKTRACE_H
#define CS_TRACE_BACKTRACE_H

enum { CS_MAX_FRAMES = 128 };

/* Loads libunwind, out of sight of the program (m4/cs_stack.m4 says why). Returns NULL, or the loader's
 * complaint. */
const char *cs_backtrace_start(void);

/* Fills in up to `room` addresses, innermost first, and returns their number: 0 without libunwind. */
int cs_backtrace(void **addresses, int room);

#endif
