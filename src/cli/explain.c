/* collshim explain: prints a finding's section of the manual. */
#include "cli/explain.h"

#include <stdlib.h>
#include <string.h>

#include "cli/command.h"

/* Cuts the page into strings, so that each code's name is followed by its text. */
static cs_names split_page(void)
{
    static const char heading[] = "\n### ";
    cs_names codes = {0};
    for (char *at = cs_findings_page; (at = strstr(at, heading));) {
        *at = '\0';
        at += strlen(heading);
        cs_names_add(&codes, at);
        at = strchr(at, '\n');
        *at++ = '\0';
    }
    return codes;
}

static const char *text_of(const char *code)
{
    const char *text = code + strlen(code) + 1;
    return text + strspn(text, "\n");
}

/* Without Markdown's backquotes. Returns the next line. */
static const char *print_line(const char *line)
{
    for (; *line && *line != '\n'; line++)
        if (*line != '`')
            putchar(*line);
    putchar('\n');
    return *line ? line + 1 : line;
}

static void print_section(const char *code)
{
    printf("%s: ", code);
    bool in_example = false;
    for (const char *line = text_of(code); *line;) {
        if (strncmp(line, "```", 3) == 0) {
            in_example = !in_example;
            line = strchr(line, '\n') + 1;
        } else {
            fputs(in_example ? "    " : "", stdout);
            line = print_line(line);
        }
    }
}

static void print_list(const cs_names *codes)
{
    for (int i = 0; i < codes->count; i++) {
        printf("%-22s ", codes->names[i]);
        print_line(text_of(codes->names[i]));
    }
}

static int run(int argc, char **argv)
{
    if (argc > 1 && cs_command_asks_help(argv[1]))
        return cs_command_help(&cs_command_explain);
    if (argc > 2)
        return cs_command_misused(&cs_command_explain, "unexpected argument \"%s\"", argv[2]);
    const cs_names codes = split_page();
    if (argc == 1) {
        print_list(&codes);
        return EXIT_SUCCESS;
    }
    for (int i = 0; i < codes.count; i++) {
        if (strcmp(argv[1], codes.names[i]) == 0) {
            print_section(codes.names[i]);
            return EXIT_SUCCESS;
        }
    }
    return cs_command_unknown(&cs_command_explain, "code", argv[1], &codes);
}

const cs_command cs_command_explain = {
    .name = "explain",
    .summary = "give the rule behind a finding, a wrong example and its fix",
    .help =
        "Usage: collshim explain [CODE]\n\n"
        "Prints the rule behind a finding, a wrong example and its fix. CODE stands in the finding's first\n"
        "line, as count-mismatch does in\n\n"
        "  collshim: error: count-mismatch: MPI_Alltoallv on MPI_COMM_WORLD (4 ranks), call 17\n\n"
        "Without CODE, lists all codes.\n",
    .run = run,
};
