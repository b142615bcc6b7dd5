/* Putting this command's own libcollshim.so into LD_PRELOAD. */
#ifndef CS_CLI_PRELOAD_H
#define CS_CLI_PRELOAD_H

#include <stdbool.h>

/* Finds the library and sets LD_PRELOAD for an exec of `program`, with a sanitizer's runtime first where one
 * is needed. Other entries stay, but for another collshim. False after printing why not. */
bool cs_preload_set(const char *program);

/* Starts this subcommand again with the library preloaded. Returns only on failure, with the exit status. */
int cs_preload_restart(int argc, char **argv);

#endif
