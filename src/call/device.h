/* GPU memory, which the processor cannot copy. */
#ifndef CS_CALL_DEVICE_H
#define CS_CALL_DEVICE_H

#include "call/call.h"

/* Whether the process had loaded a GPU runtime when cs_device_look_for_runtimes last ran. */
extern atomic_bool cs_device_runtime_seen;

/* Some nanoseconds, unless a library has been loaded since. */
void cs_device_look_for_runtimes(void);

/* Once a runtime is loaded: whether any block of the flow is not known to be host memory. */
bool cs_device_holds(const cs_flow *flow);

/* Gives back what the runtimes made for the queries. */
void cs_device_stop(void);

#endif
