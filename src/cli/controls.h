/* The command's end of core/select/controls.h. */
#ifndef CS_CLI_CONTROLS_H
#define CS_CLI_CONTROLS_H

#include "core/select/controls.h"

/* After MPI_Init. NULL where no library of this version is preloaded. */
const cs_controls *cs_preloaded_controls(void);

#endif
