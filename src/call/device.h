/* GPU memory, which the processor cannot copy. */
#ifndef CS_CALL_DEVICE_H
#define CS_CALL_DEVICE_H

#include "call/call.h"

/* Whether the process has loaded a CUDA or ROCm runtime, at any time up to now. */
bool cs_device_runtime_loaded(void);

/* Once a runtime is loaded: whether any block of the flow is not known to be host memory. */
bool cs_device_holds(const cs_flow *flow, int members);

#endif
