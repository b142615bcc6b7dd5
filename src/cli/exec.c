/* collshim exec: runs a program with the library preloaded. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/preload.h"

/* As env and timeout have them, to stay clear of the program's own. */
enum { EXIT_NO_LIBRARY = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static int run(int argc, char **argv)
{
    (void)argc;
    char **program = argv + 1;
    if (*program && cs_command_asks_help(*program))
        return cs_command_help(&cs_command_exec);
    if (*program && strcmp(*program, "--") == 0)
        program++;
    else if (*program && **program == '-')
        return cs_command_misused(&cs_command_exec, "unknown option \"%s\"", *program);
    if (!*program)
        return cs_command_misused(&cs_command_exec, "exec needs a program to run");
    if (!cs_preload_set(*program))
        return EXIT_NO_LIBRARY;
    execvp(*program, program);
    int error = errno;
    /* mpiexec looks in the working directory, so people are used to leaving out the ./ */
    if (error == ENOENT && !strchr(*program, '/') && access(*program, X_OK) == 0)
        cs_command_fail("%s is not on the PATH. Did you mean ./%s?", *program, *program);
    else
        cs_command_fail("cannot run %s: %s", *program, strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

const cs_command cs_command_exec = {
    .name = "exec",
    .summary = "run a program with collshim preloaded",
    .help =
        "Usage: mpiexec -n N collshim exec [--] PROGRAM [ARGUMENT...]\n\n"
        "Adds libcollshim.so to LD_PRELOAD and becomes PROGRAM. Since each rank does so for itself, this\n"
        "works under any launcher and on any number of nodes. Other entries of LD_PRELOAD stay, and\n"
        "a sanitizer's runtime goes first where PROGRAM is linked with one.\n\n"
        "The exit status is the program's; 125 where the library is missing, 126 where the program\n"
        "cannot be run, and 127 where it is not found.\n",
    .run = run,
};
