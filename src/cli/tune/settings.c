#include "cli/tune/settings.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "coll/algorithm.h"
#include "config/rules.h"

enum { DEFAULT_SECONDS = 60, MOST_SECONDS = 86400 };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},  {"from", required_argument, NULL, 'f'},
    {"io-dir", required_argument, NULL, 'i'},  {"calls", required_argument, NULL, 'c'},
    {"seconds", required_argument, NULL, 's'}, {"memory", required_argument, NULL, 'm'},
    {"help", no_argument, NULL, 'h'},          {0},
};

static int add_calls(cs_tune_settings *settings, const char *list)
{
    for (;; list++) {
        char typed[80];
        const size_t length = strcspn(list, ",");
        snprintf(typed, sizeof typed, "%.*s", (int)length, list);
        cs_tunable call = 0;
        const int status = cs_command_read_call(&cs_command_tune, typed, &call);
        if (status != 0)
            return status;
        settings->calls |= 1U << call;
        list += length;
        if (!*list)
            return 0;
    }
}

static int read_path(const char **path, const char *typed)
{
    *path = optarg;
    return *optarg ? 0 : cs_command_misused(&cs_command_tune, "%s needs a path", typed);
}

static int read_option(void *into, int option, const char *typed)
{
    cs_tune_settings *settings = into;
    switch (option) {
    case 'o':
        return read_path(&settings->output, typed);
    case 'f':
        return read_path(&settings->from, typed);
    case 'i':
        return read_path(&settings->io_directory, typed);
    case 'c':
        return add_calls(settings, optarg);
    case 's':
        return cs_command_read_number(&cs_command_tune, "--seconds", optarg, MOST_SECONDS,
                                      &settings->seconds);
    case 'm':
        return cs_command_read_memory(&cs_command_tune, optarg, &settings->memory_bytes);
    default: /* help, whatever follows */
        settings->help = true;
        return -1;
    }
}

int cs_tune_settings_read(cs_tune_settings *settings, int argc, char **argv)
{
    *settings = (cs_tune_settings){.seconds = DEFAULT_SECONDS, .memory_bytes = CS_DEFAULT_MEMORY_BYTES};
    const int status =
        cs_command_read_options(&cs_command_tune, argc, argv, "+:h", options, read_option, settings);
    if (status != 0)
        return settings->help ? 0 : status;
    if (!settings->output)
        return cs_command_misused(&cs_command_tune, "tune needs --output FILE");
    if ((settings->calls & CS_SERVES_FILES) && !settings->io_directory)
        return cs_command_misused(&cs_command_tune, "tuning file access needs --io-dir DIR");
    if (!settings->calls)
        settings->calls =
            settings->io_directory || settings->from ? CS_SERVES_ALL : CS_SERVES_ALL & ~CS_SERVES_FILES;
    return 0;
}
