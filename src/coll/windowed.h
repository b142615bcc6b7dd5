/* The windowed algorithm, for those that are special cases of it. */
#ifndef CS_COLL_WINDOWED_H
#define CS_COLL_WINDOWED_H

#include "coll/algorithm.h"
#include "coll/window.h"

void cs_windowed_prepare(cs_call *call);

/* parameters[0] is CS_WINDOW_PARAMETER. */
void cs_windowed_run(const cs_call *call, const int64_t *parameters);

#endif
