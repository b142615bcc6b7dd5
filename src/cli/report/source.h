/* From a frame to the user's source: its path in the repository and its lines. */
#ifndef CS_CLI_REPORT_SOURCE_H
#define CS_CLI_REPORT_SOURCE_H

#include <jansson.h>

/* To be freed: the real path of `named`, or where that is NULL of the nearest directory with a .git at or
 * above the working directory, or else of the latter. NULL, after a message, where there is no such path. */
char *cs_source_root(const char *named);

/* To be freed: the frame's file, relative to `root` where it lies below it, and absolute otherwise. NULL for
 * a frame without a file. */
char *cs_source_path(const json_t *frame, const char *root);

/* A new object {"path", "line", "first_line", "lines"} around the frame's line. NULL where it cannot be read.
 */
json_t *cs_source_excerpt(const json_t *frame, const char *root);

#endif
