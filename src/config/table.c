/* A new option is a row here, a member of cs_config, and its entries in the schema and the manual. */
#include <limits.h>

#include "base/number.h"
#include "config/lists.h"
#include "config/options.h"
#include "config/rules.h"

#define MEMBER(member) .offset = offsetof(cs_config, member)
#define CHOICE(member, ...) \
    .type = CS_OPTION_CHOICE, MEMBER(member), .choices = ((const char *const[]){__VA_ARGS__, NULL})
#define INTEGER(member, from, to) .type = CS_OPTION_INTEGER, MEMBER(member), .least = (from), .most = (to)
#define SECONDS(member) .type = CS_OPTION_SECONDS, MEMBER(member), .most = 1000000000
#define BOOLEAN(member) .type = CS_OPTION_BOOLEAN, MEMBER(member)
#define CUSTOM(function, words) .type = CS_OPTION_CUSTOM, .read = (function), .form = (words)

static bool read_version(const cs_value *value, cs_config *config)
{
    (void)config;
    int64_t version = 0;
    if (!cs_value_integer(value, 1, INT64_MAX, &version))
        return false;
    return version <= CS_CONFIG_VERSION ||
           cs_value_fail(value, "version %lld needs a newer collshim; this one reads version %d",
                         (long long)version, CS_CONFIG_VERSION);
}

static bool read_extends(const cs_value *value, cs_config *config)
{
    (void)config;
    return json_is_null(value->json) || json_string_length(value->json) > 0 ||
           cs_value_fail_type(value, "a file's path or null");
}

/* clang-format off */
static const cs_option options[] = {
    {"", "version", CUSTOM(read_version, "1"), .preset = "1",
     .help = "The version of this format."},
    {"", "extends", CUSTOM(read_extends, "a file's path, or null"), .preset = "null",
     .help = "A config that this one is laid over. The path is relative to this file."},
    {"", "log", CHOICE(log, "none", "findings", "all"), .preset = "\"all\"",
     .help = "What goes to stderr. The run's directory always has the full text."},

    {"check", "calls", CHOICE(check.calls, "none", "own", "all"), .preset = "\"all\"",
     .help = "Which calls are checked; own means only Alltoalls, Scatters, Reduce_scatters and file access."},
    {"check", "on_error", CHOICE(check.on_error, "abort", "raise", "continue", "report"), .preset = "\"abort\"",
     .help = "After an error: end the job, call the handle's error handler, or pass the call to MPI."},
    {"check", "exit_status", INTEGER(check.exit_status, 1, 255), .preset = "86",
     .help = "The job's status after an error, with abort and with continue."},
    {"check", "stall_seconds", SECONDS(check.stall_seconds), .preset = "300",
     .help = "How long a call waits for other ranks before it reports a stall."},
    {"check", "on_stall", CHOICE(check.on_stall, "warn", "abort"), .preset = "\"warn\"",
     .help = "After a stall: go on waiting, or end the job."},
    {"check", "synchronize", BOOLEAN(check.synchronize), .preset = "false",
     .help = "No rank leaves a call before all have come and it is checked. This exposes unsafe programs."},
    {"check", "results", BOOLEAN(check.results), .preset = "false",
     .help = "Also run the MPI library's version of each call, and compare the results."},
    {"check", "buffers", BOOLEAN(check.buffers), .preset = "false",
     .help = "Look at the memory behind each buffer: its size, its declared type, and its use by pending calls."},
    {"check", "severity", CUSTOM(cs_read_severity, "{CODE: \"error\", \"warning\" or \"off\"}"), .preset = "{}",
     .help = "Changes the severity of findings by their code."},
    {"check", "suppress", CUSTOM(cs_read_suppress, "[{\"code\": GLOB, \"frame\": GLOB, \"label\": GLOB, \"reason\": TEXT}]"),
     .preset = "[]",
     .help = "Silences findings by code, by the run's label, and by a function, file, line or library on the stack."},

    {"", "algorithms", CUSTOM(cs_read_algorithms, "{CALL or \"default\": NAME or [RULE]}"), .preset = "{}",
     .help = "Which algorithm moves each call's data. The first rule that fits wins."},
    {"", "adapt", BOOLEAN(adapt), .preset = "true",
     .help = "auto corrects its choice from timings of the running job. Results stay the same."},
    {"", "recycle_types", BOOLEAN(recycle_types), .preset = "true",
     .help = "A type that the program makes and frees again and again is kept for the next time."},

    {"trace", "level", CHOICE(trace.level, "off", "summary", "events"), .preset = "\"events\"",
     .help = "What is recorded: nothing, totals per call site, or also an event per call."},
    {"trace", "max_bytes", INTEGER(trace.max_bytes, 0, INT64_MAX), .preset = "67108864",
     .help = "The most bytes of events in a whole run. Later calls are only counted."},
    {"trace", "max_ranks", INTEGER(trace.max_ranks, 0, INT_MAX), .preset = "256",
     .help = "The most ranks that record events."},
    {"trace", "arguments", BOOLEAN(trace.arguments), .preset = "false",
     .help = "Record the program's arguments, which may hold secrets, in the summary and the reports."},
    {"trace", "call_depth", INTEGER(trace.call_depth, 1, 32), .preset = "1",
     .help = "The frames that tell call sites apart. Above 1, every call walks the stack."},
    {"trace", "skip_frames", CUSTOM(cs_read_skip_frames, "[GLOB]"),
     .preset = "[\"libhdf5*\", \"libpnetcdf*\", \"libnetcdf*\", \"libfftw3*\", \"*-packages/h5py/*\"]",
     .help = "Libraries, source files and functions to look past when finding a call's site."},

    {"transport", "shared_memory_bytes", INTEGER(transport.shared_memory_bytes, 0, INT64_MAX),
     .preset = "33554432",
     .help = "The most shared memory per rank, over all communicators. 0 leaves only messages."},
    {"transport", "pretend_nodes", INTEGER(transport.pretend_nodes, 1, INT_MAX), .preset = "1",
     .help = "Treats each node as this many, to try multi-node paths on one machine."},
    {"transport", "pretend_placement", CHOICE(transport.pretend_placement, "block", "round_robin"),
     .preset = "\"block\"",
     .help = "How a node's ranks are dealt to its pretended nodes."},
};
/* clang-format on */

const cs_option *cs_option_at(int index)
{
    return (size_t)index < CS_LENGTH(options) ? &options[index] : NULL;
}
