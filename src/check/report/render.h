/* A finding as text for a terminal. */
#ifndef CS_CHECK_REPORT_RENDER_H
#define CS_CHECK_REPORT_RENDER_H

#include <jansson.h>

/* Whole lines, with the program's names escaped. The caller frees it; NULL without memory. */
char *cs_render_finding(const json_t *finding);

#endif
