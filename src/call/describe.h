/* The first step: from a call's arguments to its description. */
#ifndef CS_CALL_DESCRIBE_H
#define CS_CALL_DESCRIBE_H

#include "call/call.h"

/* Local. Needs the members of `call` above its description, and sets the rest but for `agreed`. Of `own` it
 * sets `flags` and `largest`. What makes a description impossible is left in `fault` or in those flags. */
void cs_describe(cs_call *call);

/* Collective. On an intercommunicator a reduction's vector is cut by the other group's counts, which its
 * arguments do not hold: learns them, and describes `send` again. For a call that all ranks have agreed on.
 */
void cs_describe_remote_parts(cs_call *call);

#endif
