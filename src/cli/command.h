/* What the subcommands of `collshim` have in common. */
#ifndef CS_CLI_COMMAND_H
#define CS_CLI_COMMAND_H

#include <getopt.h>
#include <stdbool.h>

#include "base/kind.h"
#include "base/number.h"
#include "base/text.h"
#include "config/names.h"

enum { CS_EXIT_USAGE = 2 };

typedef struct {
    const char *name;
    const char *summary; /* one line, for `collshim --help` */
    const char *help;    /* for `collshim NAME --help` */
    /* argv[0] is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
} cs_command;

extern const cs_command cs_command_exec, cs_command_report, cs_command_explain, cs_command_config,
    cs_command_bench, cs_command_tune;

/* Prints "collshim: MESSAGE" on stderr and returns EXIT_FAILURE. */
int cs_command_fail(const char *format, ...) CS_PRINTF(1, 2);

/* Prints the message and where to find help, and returns CS_EXIT_USAGE. `command` is NULL at the top level.
 */
int cs_command_misused(const cs_command *command, const char *format, ...) CS_PRINTF(2, 3);

/* cs_command_misused for a `noun` that is not among `valid`. */
int cs_command_unknown(const cs_command *command, const char *noun, const char *typed, const cs_names *valid);

/* Takes one option, `typed` as the user wrote it and with its value in optarg. Any result but 0 ends the
 * reading. */
typedef int cs_option_reader(void *settings, int option, const char *typed);

/* All of these return 0, or CS_EXIT_USAGE after saying what is wrong. */

/* Hands each known option to `read`, and passes on its result. `letters` is getopt's, with the leading ':'.
 */
int cs_command_read_options(const cs_command *command, int argc, char **argv, const char *letters,
                            const struct option *options, cs_option_reader *read, void *settings);

/* The number is above 0 and up to `most`. */
int cs_command_read_number(const cs_command *command, const char *option, const char *text, int most,
                           double *number);

/* The value of --memory: a rank's buffers for one timed case. It stays below 2 GiB, so that offsets fit an
 * int. */
enum { CS_DEFAULT_MEMORY_BYTES = 256 * CS_MIB };
int cs_command_read_memory(const cs_command *command, const char *text, int64_t *bytes);

int cs_command_read_call(const cs_command *command, const char *text, cs_tunable *call);

/* Warns of COLLSHIM_ variables that have no effect. Under MPI the library does so, on one rank. */
void cs_command_check_variables(void);

bool cs_command_asks_help(const char *argument);

/* Prints the command's help on stdout and returns EXIT_SUCCESS. */
int cs_command_help(const cs_command *command);

/* Takes both, and returns the longer array. NULL where either is, or without memory. */
json_t *cs_command_append(json_t *array, json_t *item);

/* Prints `json`, which it takes, on stdout. NULL stands for a lack of memory. Returns the exit status. */
int cs_command_print_json(json_t *json);

#endif
