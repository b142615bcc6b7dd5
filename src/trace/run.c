#include "trace/run.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/descriptor.h"
#include "base/hash.h"
#include "base/stderr.h"
#include "base/version.h"
#include "datatype/contents.h"
#include "trace/callers.h"
#include "trace/debug_info.h"
#include "trace/finding_store.h"
#include "trace/output.h"
#include "trace/summary.h"
#include "trace/timeline.h"
#include "trace/totals.h"
#include "trace/trace.h"

/* What world rank 0 tells the others: after an abort, any of them may have to write the summary. */
static struct {
    char directory[PATH_MAX];
    char program[PATH_MAX];
    char label[1024];
    char job_id[256];
    time_t started;
} heading;

static struct {
    const cs_config *config; /* NULL before the start */
    int rank, size, nodes;
    char library[MPI_MAX_LIBRARY_VERSION_STRING + 1];
    int major, minor; /* of the standard */
    atomic_bool is_finished, met_undecoded_type;
} run;

/* Over the ranks that are present. Each member of these two is an int64_t. */
typedef struct {
    int64_t calls_led, checked_led, errors, warnings;
    int64_t events, dropped_events, dropped_findings, unlisted_calls;
} sums;

typedef struct {
    int64_t calls, checked, output_error, met_undecoded_type;
} maxima;

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static const char *job_id(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID",    "LSB_JOBID",
                                        "FLUX_JOB_ID",  "COBALT_JOBID", "JOB_ID"};
    const char *id = "";
    for (size_t i = 0; i < CS_LENGTH(names) && !*id; i++)
        id = variable(names[i], "");
    return id;
}

/* Arguments may hold secrets, and summaries get published. */
static json_t *command_json(void)
{
    if (!run.config->trace.arguments)
        return json_pack("[o]", cs_text_json(heading.program));
    json_t *command = json_array();
    cs_fd_reserve_standard();
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    cs_fd_release_standard();
    if (!arguments)
        return command;
    char *argument = NULL;
    size_t capacity = 0;
    while (getdelim(&argument, &capacity, '\0', arguments) > 0)
        json_array_append_new(command, cs_text_json(argument));
    free(argument);
    fclose(arguments);
    return command;
}

/* At the start, since the trace's thread may not ask the library. */
static void ask_library(void)
{
    int length = 0;
    PMPI_Get_library_version(run.library, &length);
    PMPI_Get_version(&run.major, &run.minor);
    run.library[strcspn(run.library, "\n")] = '\0';
}

static json_t *mpi_json(void)
{
    return json_pack("{so so}", "library", cs_text_json(run.library), "standard",
                     json_sprintf("%d.%d", run.major, run.minor));
}

static json_t *summary_json(const char *status, const sums *sum, const maxima *most, json_t *totals)
{
    char started[32];
    struct tm parts;
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&heading.started, &parts));
    cs_debug_batch batch;
    cs_debug_batch_begin(&batch);
    /* clang-format off */
    json_t *summary = json_pack("{ss si ss ss so so so? si si so ss sf sI sI sI sI sI sI sI sI sI so? sO? so so so}",
        "format", "collshim-summary",
        "version", CS_FORMAT_VERSION,
        "collshim", CS_VERSION,
        "status", status,
        "label", cs_text_json(heading.label),
        "command", command_json(),
        "job_id", *heading.job_id ? cs_text_json(heading.job_id) : NULL,
        "ranks", run.size,
        "nodes", run.nodes,
        "mpi", mpi_json(),
        "started", started,
        "duration_seconds", (double)cs_timeline_now() / 1e9,
        "ranks_reported", cs_integer_at(totals, "ranks"),
        "calls", (json_int_t)cs_count_once(sum->calls_led, most->calls),
        "checked", (json_int_t)cs_count_once(sum->checked_led, most->checked),
        "errors", (json_int_t)sum->errors,
        "warnings", (json_int_t)sum->warnings,
        "events", (json_int_t)sum->events,
        "dropped_events", (json_int_t)sum->dropped_events,
        "dropped_findings", (json_int_t)sum->dropped_findings,
        "dropped_rank_calls", (json_int_t)sum->unlisted_calls,
        "output_error", most->output_error ? cs_text_json(strerror((int)most->output_error)) : NULL,
        "config", run.config->in_force,
        "suppressed", cs_summary_suppressed(totals),
        "sites", cs_summary_sites(totals),
        "communicators", cs_summary_communicators(totals, run.size));
    /* clang-format on */
    json_object_set_new(summary, "adapt", cs_switches_summary(json_object_get(totals, "adapt")));
    cs_debug_batch_end(&batch);
    return summary;
}

static bool write_summary(const char *status, const sums *sum, const maxima *most, json_t *totals)
{
    json_t *summary = summary_json(status, sum, most, totals);
    bool written = cs_output_replace("summary.json", summary);
    json_decref(summary);
    return written;
}

void cs_run_start(MPI_Comm world, const cs_config *config, const int *node_of, int nodes)
{
    int rank = 0;
    PMPI_Comm_rank(world, &rank);
    PMPI_Comm_size(world, &run.size);
    run.config = config;
    run.rank = rank;
    run.nodes = nodes;
    ask_library();
    cs_output_start(config->log, rank);
    cs_finding_store_start(rank);
    if (rank == 0) {
        snprintf(heading.label, sizeof heading.label, "%s",
                 variable("COLLSHIM_LABEL", program_invocation_short_name));
        snprintf(heading.program, sizeof heading.program, "%s", program_invocation_name);
        snprintf(heading.job_id, sizeof heading.job_id, "%s", job_id());
        heading.started = time(NULL);
        cs_output_create(variable("COLLSHIM_OUTPUT", "collshim-out"), heading.label, heading.started,
                         heading.directory);
    }
    PMPI_Bcast(&heading, sizeof heading, MPI_BYTE, 0, world);
    cs_output_use(heading.directory);
    cs_timeline_start(world, node_of[rank] == node_of[0], nodes > 1);
    cs_sites_start(config->trace.skip_frames, config->trace.skip_frame_count);
    cs_callers_start((int)config->trace.call_depth, config->check.on_error == CS_ON_ERROR_REPORT);
    cs_trace_start(config, rank, run.size, node_of);
    if (rank == 0)
        write_summary("running", &(sums){0}, &(maxima){0}, NULL);
    /* Else a rank that aborts at once could write its summary first, and have it replaced by this one. */
    PMPI_Barrier(world);
}

const char *cs_run_label(void)
{
    return heading.label;
}

static void save_snapshot(cs_ending ending, bool may_look_up)
{
    cs_debug_batch batch;
    cs_debug_batch_begin(&batch);
    const cs_trace_result trace = cs_trace_so_far();
    cs_summary_name_sites(trace.totals, may_look_up);
    cs_debug_batch_end(&batch);
    json_object_set_new(trace.totals, "suppressed", cs_finding_store_suppressed());
    cs_snapshot_write(run.rank, ending, &trace, cs_finding_store_finish());
    json_decref(trace.totals);
}

/* True on one rank of the job: the first to end it. */
static bool claim_summary(void)
{
    static atomic_bool has_claimed;
    if (!has_claimed)
        has_claimed = cs_output_claim(cs_hash_text("summary.json"));
    return has_claimed;
}

/* Other nodes save later, if at all. `collshim report` merges their snapshots too. */
static void summarize_snapshots(const int *ranks, int count)
{
    if (run.is_finished || !*heading.directory || !claim_summary())
        return;
    json_t *merged = json_object();
    for (int index = 0; index < count; index++) {
        char path[sizeof heading.directory + 40];
        snprintf(path, sizeof path, "%s/totals/rank-%d.json", heading.directory, ranks[index]);
        cs_snapshot_merge(merged, path);
    }
    json_t *summary = summary_json("interrupted", &(sums){0}, &(maxima){0}, NULL);
    json_t *figures = cs_snapshot_figures(merged, run.size);
    if (json_object_get(figures, "ending") && json_object_update(summary, figures) == 0)
        cs_output_replace("summary.json", summary);
    json_decref(figures);
    json_decref(summary);
    json_decref(merged);
}

void cs_run_start_writer(void *shared, int node_rank, int node_size)
{
    static const cs_writer_tasks tasks = {save_snapshot, summarize_snapshots};
    cs_writer_start(shared, node_rank, node_size, run.rank, &tasks);
}

void cs_run_undecoded_type(void)
{
    run.met_undecoded_type = true;
}

static void say_closing_line(const sums *sum, const maxima *most, bool aborted, bool has_summary)
{
    int64_t checked = cs_count_once(sum->checked_led, most->checked);
    char dropped[64] = "";
    if (sum->dropped_events > 0 && *heading.directory)
        snprintf(dropped, sizeof dropped, "; %" PRId64 " event%s dropped", sum->dropped_events,
                 cs_plural(sum->dropped_events));
    const char *output = has_summary && !most->output_error ? "output in " : "incomplete output in ";
    cs_output_line(CS_LOG_ALL,
                   "%" PRId64 " call%s checked, %" PRId64 " error%s, %" PRId64 " warning%s%s%s; %s%s",
                   checked, cs_plural(checked), sum->errors, cs_plural(sum->errors), sum->warnings,
                   cs_plural(sum->warnings), aborted ? "; run aborted" : "", dropped,
                   *heading.directory ? output : "no output could be written", heading.directory);
}

int64_t cs_run_finish(MPI_Comm present, bool aborted)
{
    if (!run.config || atomic_exchange(&run.is_finished, true))
        return 0;
    int rank = 0, size = 1;
    if (present != MPI_COMM_NULL) {
        PMPI_Comm_rank(present, &rank);
        PMPI_Comm_size(present, &size);
    }
    if (aborted && size < run.size) {
        claim_summary();
        cs_writer_save(CS_ENDED_BY_COLLSHIM);
    }
    cs_writer_stop();
    cs_trace_result trace = cs_trace_finish();
    json_object_set_new(trace.totals, "suppressed", cs_finding_store_suppressed());
    cs_finding_store_counts findings = cs_finding_store_finish();
    sums sum = {trace.calls.led, trace.checked.led,    findings.errors,  findings.warnings,
                trace.events,    trace.dropped_events, findings.dropped, trace.unlisted_calls};
    maxima most = {trace.calls.made, trace.checked.made, cs_output_error(), run.met_undecoded_type};
    if (present != MPI_COMM_NULL) {
        PMPI_Allreduce(MPI_IN_PLACE, &sum, sizeof sum / sizeof(int64_t), MPI_INT64_T, MPI_SUM, present);
        PMPI_Allreduce(MPI_IN_PLACE, &most, sizeof most / sizeof(int64_t), MPI_INT64_T, MPI_MAX, present);
        cs_totals_merge(trace.totals, present);
    }
    if (rank == 0) {
        bool has_summary = write_summary(aborted ? "aborted" : "finished", &sum, &most, trace.totals);
        if (most.output_error || cs_output_error())
            cs_output_warn(most.output_error ? (int)most.output_error : cs_output_error());
        if (most.met_undecoded_type)
            cs_output_line(CS_LOG_ALL,
                           "note: some calls went to the MPI library unchecked: a datatype is nested over %d "
                           "deep, has an "
                           "unknown constructor, or found no memory",
                           CS_NESTING_LIMIT);
        say_closing_line(&sum, &most, aborted, has_summary);
    }
    json_decref(trace.totals);
    if (present != MPI_COMM_NULL)
        PMPI_Barrier(present);
    if (!aborted)
        cs_stderr_release();
    return sum.errors;
}

void cs_run_add_late_finding(bool is_error, bool aborts)
{
    const char *key = is_error ? "errors" : "warnings";
    json_t *summary = cs_output_load("summary.json");
    if (!summary)
        return;
    json_object_set_new(summary, key, json_integer(cs_integer_at(summary, key) + 1));
    if (aborts)
        json_object_set_new(summary, "status", json_string("aborted"));
    cs_output_replace("summary.json", summary);
    json_decref(summary);
}
