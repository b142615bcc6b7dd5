#include "config/variables.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "config/names.h"

#define PREFIX "COLLSHIM_"

/* Ranks leave the library's MPI_Init together, so only one that runs without collshim takes this long. */
enum { CONTACT_SECONDS = 30 };

static const cs_variable variables[] = {
    {PREFIX "CONFIG", "a JSON file's path, or JSON text that starts with {"},
    {PREFIX "OUTPUT", "the directory that gets a subdirectory per run (default collshim-out)"},
    {PREFIX "LABEL", "the run's name (default: the program's)"},
    {PREFIX "CONTACT_SECONDS", "how long MPI_Init waits for collshim on the other ranks (default 30)"},
};

/* Sites' module files give every package such variables. */
static const cs_names of_modules = {{"ROOT", "HOME", "VERSION"}, 3};

const cs_variable *cs_variable_at(int index)
{
    return (size_t)index < CS_LENGTH(variables) ? &variables[index] : NULL;
}

/* 0 where it is wrong. */
static long read_contact_seconds(void)
{
    const char *given = getenv(PREFIX "CONTACT_SECONDS");
    if (!given || !*given)
        return CONTACT_SECONDS;
    char *end = NULL;
    const long seconds = strtol(given, &end, 10);
    return seconds > 0 && !*end ? seconds : 0;
}

long cs_contact_seconds(void)
{
    const long seconds = read_contact_seconds();
    return seconds ? seconds : CONTACT_SECONDS;
}

/* Names are compared without the prefix, which would make all of them alike. */
static void check_name(const char *name, void (*warn)(const char *message))
{
    cs_names known = {0};
    for (size_t i = 0; i < CS_LENGTH(variables); i++)
        cs_names_add(&known, variables[i].name + strlen(PREFIX));
    if (cs_names_has(&known, name) || cs_names_has(&of_modules, name))
        return;
    const char *nearest = cs_names_nearest(&known, name);
    char message[256];
    if (nearest)
        snprintf(message, sizeof message, PREFIX "%s is unknown, and ignored. Did you mean " PREFIX "%s?",
                 name, nearest);
    else
        snprintf(message, sizeof message,
                 PREFIX "%s is unknown, and ignored. Options go in " PREFIX "CONFIG; "
                        "`collshim --help` lists the variables.",
                 name);
    warn(message);
}

void cs_variables_check(void (*warn)(const char *message))
{
    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) != 0)
            continue;
        char name[80];
        const char *start = *entry + strlen(PREFIX);
        snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
        check_name(name, warn);
    }
    if (!read_contact_seconds())
        warn(PREFIX "CONTACT_SECONDS is not a whole number above 0, and is ignored.");
}
