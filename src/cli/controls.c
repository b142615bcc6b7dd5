#include "cli/controls.h"

#include <string.h>

static const cs_controls *controls;

void collshim_take_controls(const cs_controls *offered)
{
    controls = strcmp(offered->version, PACKAGE_VERSION) == 0 ? offered : NULL;
}

const cs_controls *cs_preloaded_controls(void)
{
    return controls;
}
