/* Whether this build fits the program's MPI library. The loader does not mind a preload that is built for
 * another, whose handles mean something else. */
#ifndef CS_CORE_ABI_CHECK_H
#define CS_CORE_ABI_CHECK_H

/* Ends the process with a message that names both libraries, unless they fit. Passes no handle to either.
 * `caller` is the return address of the call that starts MPI. */
void cs_abi_require(const void *caller);

/* Once MPI has started. The loader takes one library of each file name, so collshim's keeps out the one that
 * a module of the program's would load. Under that one's launcher each rank may then find itself alone, and
 * this ends the process likewise. */
void cs_abi_require_whole_job(const void *caller);

#endif
