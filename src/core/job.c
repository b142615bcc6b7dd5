#include "core/job.h"

#include <errno.h>
#include <stdlib.h>
#include <sysexits.h>
#include <unistd.h>

#include "agree/bootstrap.h"
#include "agree/nonblocking.h"
#include "base/builtin.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/real.h"
#include "base/stderr.h"
#include "call/asan.h"
#include "call/device.h"
#include "check/early_leave.h"
#include "check/memory/memory.h"
#include "check/report/ending.h"
#include "check/watchdog/library_wait.h"
#include "check/watchdog/watchdog.h"
#include "coll/flat/limits.h"
#include "coll/table.h"
#include "config/load.h"
#include "config/variables.h"
#include "core/file/task.h"
#include "core/handles/files.h"
#include "core/handles/placeholder.h"
#include "core/handles/recycled.h"
#include "core/handles/registry.h"
#include "core/handles/requests.h"
#include "core/handles/windows.h"
#include "core/messages/message.h"
#include "core/nonblocking/left_start.h"
#include "core/nonblocking/pending.h"
#include "core/nonblocking/task.h"
#include "core/select/controls.h"
#include "core/select/select.h"
#include "core/tools.h"
#include "trace/output.h"
#include "trace/run.h"
#include "transport/p2p/request.h"
#include "transport/shm/inbox.h"

_Noreturn void cs_job_fail_contact(MPI_Comm comm)
{
    dprintf(
        cs_stderr_number(),
        "collshim: error: some ranks of this job run without collshim. mpiexec does not pass LD_PRELOAD to "
        "other nodes: start the job as `mpiexec ... collshim exec PROGRAM`. If the ranks are only slow, set "
        "COLLSHIM_CONTACT_SECONDS.\n");
    cs_builtins_replace(comm);
    PMPI_Abort(cs_comm_world, EX_UNAVAILABLE);
    _exit(EX_UNAVAILABLE);
}

/* Sets cs_settings and returns their text, or NULL after saying what is wrong. Where jansson lacks memory, it
 * may call that a syntax error, which only errno tells, or leave a part out of a text that it writes. */
static char *read_config(void)
{
    for (;; cs_await_memory()) {
        char *error = NULL;
        errno = 0;
        char *text = cs_config_resolve(getenv("COLLSHIM_CONFIG"), cs_algorithm_offer, &error);
        const bool is_wrong = error && errno != ENOMEM;
        if (is_wrong)
            dprintf(cs_stderr_number(), "collshim: error: %s\n", error);
        free(error);
        if (is_wrong || (text && (cs_settings = cs_config_parse(text, cs_algorithm_offer))))
            return text;
        free(text);
    }
}

/* World rank 0 reads the config and tells the others, so all ranks decide alike. False where it is wrong. */
static bool share_config(void)
{
    char *text = cs_world.rank == 0 ? read_config() : NULL;
    int bytes = text ? (int)strlen(text) + 1 : 0;
    cs_real.Bcast(&bytes, 1, MPI_INT, 0, cs_world.comm);
    if (bytes == 0)
        return false;
    while (!text && !(text = malloc((size_t)bytes)))
        cs_await_memory();
    cs_real.Bcast(text, bytes, MPI_CHAR, 0, cs_world.comm);
    while (!cs_settings && !(cs_settings = cs_config_parse(text, cs_algorithm_offer)))
        cs_await_memory();
    free(text);
    return true;
}

static void warn(const char *message)
{
    cs_output_line(CS_LOG_FINDINGS, "warning: %s", message);
}

static void start_shared_memory(void)
{
    const char *obstacle = NULL;
    const int64_t cap = cs_world.node_size > 1 ? cs_settings->transport.shared_memory_bytes : 0;
    const int64_t list_bytes = cs_inbox_list_bytes();
    char *list = cs_segment_start(list_bytes + cs_board_bytes() + cs_writer_shared_bytes(cs_world.node_size),
                                  cap, &obstacle);
    char *common = list ? list + list_bytes : NULL;
    cs_inboxes_start(list);
    cs_board_start(common);
    cs_run_start_writer(common ? common + cs_board_bytes() : NULL, cs_world.node_rank, cs_world.node_size);
    if (obstacle && cs_world.node_rank == 0)
        cs_output_line(CS_LOG_ALL, "note: the ranks of node %d cannot share memory (%s), and use messages",
                       cs_world.node, obstacle);
    /* The first FIFO is taken now, so that communicators cannot use up its share. */
    cs_workspace *workspace = cs_workspace_lease();
    if (workspace)
        cs_workspace_return(workspace);
}

static bool find_handle_facts(uint64_t channel, cs_handle_facts *facts)
{
    cs_communicator *communicator = cs_registry_retain_id(channel);
    if (!communicator)
        return false;
    *facts = (cs_handle_facts){cs_channel_sequence(&communicator->channel), cs_origin_of(communicator)};
    cs_registry_release(communicator);
    return true;
}

static void watch_finalized(void)
{
    cs_watchdog_default();
    cs_waiter_finalized();
}

/* Ranks that have finished stay to answer the others, until all have. Then they fall silent, and wait until
 * no control message is under way. */
static void wait_for_all(void)
{
    MPI_Request request;
    cs_real.Ibarrier(cs_world.comm, &request);
    CS_WAIT(CS_WAIT_SLEEP, NULL, cs_request_test(&request));
    cs_default_watchdog = NULL;
    for (int64_t under_way = 1; under_way;) {
        cs_control_poll();
        int64_t own = cs_control_balance();
        cs_real.Iallreduce(&own, &under_way, 1, MPI_INT64_T, MPI_SUM, cs_world.comm, &request);
        CS_WAIT(CS_WAIT_SLEEP, NULL, cs_request_test(&request));
    }
    cs_notifications_read();
}

/* It stays for the verdicts on the calls that it has left early. */
void cs_job_leave(cs_kind kind, cs_place place)
{
    const cs_communicator *job = cs_registry_job();
    cs_board_enter(0, job->name, job->channel.sequence + 1, kind, place, cs_ticks());
    cs_file_tasks_abandon();
    cs_requests_stop();
    cs_tasks_stop();
    cs_files_keep_names();
    cs_registry_stop(kind, place);
    cs_default_watchdog = watch_finalized;
    CS_WAIT(CS_WAIT_SLEEP, NULL, cs_all_are_judged());
}

bool cs_job_any(bool holds)
{
    MPI_Request request;
    int any = holds;
    cs_real.Iallreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, cs_world.comm, &request);
    CS_WAIT(CS_WAIT_SLEEP, NULL, cs_request_test(&request));
    return any;
}

void cs_job_end(void)
{
    wait_for_all();
    cs_left_starts_stop();
    cs_pending_stop();
    cs_library_waits_stop();
    cs_waiters_stop();
    cs_messages_stop();
    cs_windows_stop();
    cs_iagreements_stop();
    const int64_t errors = cs_run_finish(cs_world.comm, false);
    if (errors && cs_settings->check.on_error == CS_ON_ERROR_CONTINUE && cs_world.rank == 0)
        cs_fail_at_exit();
    cs_control_stop();
    cs_progress_is_owed = false;
    cs_notifications_stop();
    cs_workspaces_stop();
    cs_board_stop();
    cs_inboxes_stop();
    cs_segment_stop();
    cs_device_stop();
    cs_recycling_stop();
    cs_types_stop();
    cs_builtins_restore();
    cs_world_stop();
}

static void start(bool has_world)
{
    while (!cs_world_survey((int)cs_settings->transport.pretend_nodes,
                            cs_settings->transport.pretend_placement == CS_PLACE_ROUND_ROBIN))
        cs_await_memory();
    cs_tags_start();
    while (!cs_types_start(cs_world.self))
        cs_await_memory();
    cs_run_start(cs_world.comm, cs_settings, cs_world.node_of, cs_world.nodes);
    if (cs_world.rank == 0)
        cs_variables_check(warn);
    cs_tools_survey();
    start_shared_memory();
    cs_real.Comm_free(&cs_world.node_comm);
    cs_select_start();
    cs_early_leave_start();
    cs_flat_limits_start();
    cs_wait_hook = cs_unjudged_attend;
    cs_asan_start();
    cs_memory_start();
    cs_placeholders_start();
    cs_iagreements_start();
    cs_default_watchdog = cs_watchdog_default;
    while (!cs_registry_start(has_world))
        cs_await_memory();
    cs_find_handle_facts = find_handle_facts;
    cs_messages_start();
    cs_recycling_start();
    if (cs_settings->check.calls == CS_CHECK_ALL)
        cs_library_waits_start(cs_registry_job()->channel.team);
}

/* A rank can leave only a call on an attached channel early. */
static void attach_world(void)
{
    if (cs_world.nodes == 1 && cs_world.size > 1)
        cs_bootstrap(&cs_registry_find(MPI_COMM_WORLD)->channel, 0, NULL);
}

static bool has_multiple_threads(void)
{
    int level;
    PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

void cs_job_start(void)
{
    cs_threaded |= has_multiple_threads();
    if (!cs_world_contact(MPI_COMM_WORLD, MPI_COMM_SELF, (double)cs_contact_seconds()))
        cs_job_fail_contact(MPI_COMM_WORLD);
    if (!share_config()) {
        cs_real.Finalize();
        exit(EX_CONFIG);
    }
    start(true);
    attach_world();
    cs_controls_offer();
}

/* The program's sessions are open, and only an abort can then set the job's status. */
void cs_job_start_without_world(MPI_Comm all, MPI_Comm self)
{
    if (!cs_world_contact(all, self, (double)cs_contact_seconds()))
        cs_job_fail_contact(all);
    cs_builtins_replace(cs_world.comm);
    if (!share_config())
        cs_abort_job(cs_world.comm, EX_CONFIG);
    start(false);
}

void cs_job_open_world(void)
{
    if (has_multiple_threads())
        cs_job_allow_threads();
    cs_builtins_restore();
    while (!cs_registry_open_world())
        cs_await_memory();
    attach_world();
}

void cs_job_close_world(cs_place place)
{
    cs_registry_close_world(place);
    cs_builtins_replace(cs_world.comm);
}

void cs_job_allow_threads(void)
{
    cs_threaded = true;
    cs_trace_allow_threads();
}
