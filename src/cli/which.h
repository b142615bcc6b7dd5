/* collshim config which: the rule and the algorithm that a call would take. */
#ifndef CS_CLI_WHICH_H
#define CS_CLI_WHICH_H

/* argv[0] is "which". Returns the exit status. */
int cs_config_which(int argc, char **argv);

#endif
