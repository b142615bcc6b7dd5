/* Call sites, merged across runs by their source line, which outlasts a rebuild. Seconds are means over a
 * run's ranks, so that they compare with its duration, and add up over runs. */
#ifndef CS_CLI_REPORT_SITES_H
#define CS_CLI_REPORT_SITES_H

#include <jansson.h>

/* To be freed: what tells one site from another. */
char *cs_site_key(const char *call, const json_t *place);

/* Adds the sites of the run with index `run` to the object `merged`. Returns the seconds spent in them. */
double cs_sites_add(json_t *merged, const json_t *summary, size_t run);

/* A new array, the costliest first. Nothing more can be added. */
json_t *cs_sites_list(json_t *merged);

/* Of a site in that list. */
double cs_site_seconds(const json_t *site);

#endif
