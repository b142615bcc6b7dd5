/* The calling thread's return addresses. */
#ifndef CS_TRACE_BACKTRACE_H
#define CS_TRACE_BACKTRACE_H

enum { CS_MAX_FRAMES = 128 };

/* Loads libunwind, out of the program's sight (base/dependency.h). Without it, walks are slower. */
void cs_backtrace_start(void);

/* Fills in up to `capacity` addresses, innermost first, and returns their number. */
int cs_backtrace(void **addresses, int capacity);

#endif
