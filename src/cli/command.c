#include "cli/command.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config/variables.h"

static CS_PRINTF(1, 0) void begin_message(const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    fputs("collshim: ", stderr);
    cs_text_print(stderr, text);
}

static int point_to_help(const cs_command *command)
{
    fprintf(stderr, "\nTry 'collshim %s%s--help'.\n", command ? command->name : "", command ? " " : "");
    return CS_EXIT_USAGE;
}

int cs_command_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_message(format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return EXIT_FAILURE;
}

int cs_command_misused(const cs_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    begin_message(format, arguments);
    va_end(arguments);
    return point_to_help(command);
}

int cs_command_unknown(const cs_command *command, const char *noun, const char *typed, const cs_names *valid)
{
    fprintf(stderr, "collshim: unknown %s \"", noun);
    cs_text_print(stderr, typed);
    fputs("\". ", stderr);
    cs_names_suggest(stderr, valid, typed);
    return point_to_help(command);
}

int cs_command_read_options(const cs_command *command, int argc, char **argv, const char *letters,
                            const struct option *options, cs_option_reader *read, void *settings)
{
    for (;;) {
        const char *typed = argv[optind];
        const int option = getopt_long(argc, argv, letters, options, NULL);
        if (option == -1)
            return optind < argc ? cs_command_misused(command, "unexpected argument \"%s\"", argv[optind])
                                 : 0;
        if (option == ':')
            return cs_command_misused(command, "%s needs a value", typed);
        if (option == '?')
            return cs_command_misused(command, "unknown option \"%s\"", typed);
        const int status = read(settings, option, typed);
        if (status != 0)
            return status;
    }
}

int cs_command_read_number(const cs_command *command, const char *option, const char *text, int most,
                           double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    if (end != text && !*end && *number > 0 && *number <= most)
        return 0;
    return cs_command_misused(command, "%s takes a number above 0, up to %d, not \"%s\"", option, most, text);
}

int cs_command_read_memory(const cs_command *command, const char *text, int64_t *bytes)
{
    double mebibytes = 0;
    const int status = cs_command_read_number(command, "--memory", text, INT32_MAX / CS_MIB, &mebibytes);
    if (status == 0)
        *bytes = (int64_t)(mebibytes * CS_MIB);
    return status;
}

int cs_command_read_call(const cs_command *command, const char *text, cs_tunable *call)
{
    cs_names valid = {0};
    for (*call = 0; *call < CS_TUNABLE_COUNT; ++*call) {
        if (strcmp(text, cs_tunable_name(*call)) == 0)
            return 0;
        cs_names_add(&valid, cs_tunable_name(*call));
    }
    return cs_command_unknown(command, "call", text, &valid);
}

static void warn(const char *message)
{
    cs_command_fail("warning: %s", message);
}

void cs_command_check_variables(void)
{
    cs_variables_check(warn);
}

bool cs_command_asks_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

int cs_command_help(const cs_command *command)
{
    fputs(command->help, stdout);
    return EXIT_SUCCESS;
}

json_t *cs_command_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

int cs_command_print_json(json_t *json)
{
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    json_decref(json);
    if (!text)
        return cs_command_fail("out of memory");
    puts(text);
    free(text);
    return EXIT_SUCCESS;
}
