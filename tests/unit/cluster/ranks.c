/* The ranks of the simulated cluster: their turns, their clock and their steps. */
#include "ranks.h"
#include "coll/common/routes.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "check/report/ending.h"
#include "config/load.h"
#include "core/job.h"
#include "core/tools.h"
#include "library.h"
#include "trace/finding_store.h"
#include "trace/run.h"
#include "trace/trace.h"
#include "transport/wait.h"

WRAP(sched_yield);
WRAP(usleep);
WRAP(cs_seconds);
WRAP(cs_trace_record);
WRAP(cs_finding_store_add);
WRAP(cs_end_job);
WRAP(cs_end_job_together);

enum { STACK_BYTES = CS_MIB, MOST_IDLE_TURNS = 20000, COUNTS = sizeof(cost) / sizeof(int64_t) };

typedef struct {
    ucontext_t context;
    const bool *until;
    cost now, before;
    int meetings;
} rank_state;

cluster simulated;
int running = NO_RANK;

static struct {
    void (*program)(void);
    int size, finished;
    rank_state *ranks;
    ucontext_t scheduler;
    double seconds;
    int64_t arrivals; /* at meetings */
    const char *algorithm;
    double step_began;
    step_cost current; /* only its findings */
    job_cost *result;
} job;

cost *own_cost(void)
{
    return &job.ranks[running].now;
}

void give_way(const bool *until)
{
    job.ranks[running].until = until;
    swapcontext(&job.ranks[running].context, &job.scheduler);
}

int __wrap_sched_yield(void)
{
    if (running == NO_RANK)
        return __real_sched_yield();
    give_way(NULL);
    return 0;
}

int __wrap_usleep(useconds_t microseconds)
{
    return running == NO_RANK ? __real_usleep(microseconds) : __wrap_sched_yield();
}

double __wrap_cs_seconds(void)
{
    return running == NO_RANK ? __real_cs_seconds() : job.seconds;
}

/* The trace's tables hold all ranks' entries, so their growth counts for none. */
void __wrap_cs_trace_record(cs_event *event)
{
    if (running == 0)
        job.algorithm = event->choice->algorithm;
    const int rank = running;
    running = NO_RANK;
    __real_cs_trace_record(event);
    running = rank;
}

cs_stored_finding *__wrap_cs_finding_store_add(uint64_t identity, cs_severity severity, json_t *finding,
                                               const char *text)
{
    if (job.current.findings.count++ == 0)
        snprintf(job.current.findings.first, sizeof job.current.findings.first, "%s", text);
    job.current.findings.bytes += (int)strlen(text);
    return __real_cs_finding_store_add(identity, severity, finding, text);
}

void be_late(double seconds)
{
    for (const double end = job.seconds + seconds; job.seconds < end;)
        give_way(NULL);
}

/* A rank that waits here answers the others, as it would in MPI_Finalize. */
static void meet(void)
{
    const int64_t all = (int64_t)++job.ranks[running].meetings * job.size;
    job.arrivals++;
    CS_WAIT(CS_WAIT_SLEEP, NULL, job.arrivals >= all);
}

void begin_step(void)
{
    meet();
    take_stock();
    job.ranks[running].before = *own_cost();
    job.step_began = job.seconds;
}

static void add_own_cost(step_cost *step)
{
    const int64_t most_heap = take_stock();
    cost spent = *own_cost();
    spent.heap = most_heap;
    int64_t *most = (int64_t *)&step->most, *total = (int64_t *)&step->total;
    for (int count = 0; count < COUNTS; count++) {
        const int64_t own = ((int64_t *)&spent)[count] - ((int64_t *)&job.ranks[running].before)[count];
        most[count] = cs_max(most[count], own);
        total[count] += own;
    }
    if (running == 0 && job.algorithm)
        snprintf(step->algorithm, sizeof step->algorithm, "%s", job.algorithm);
    if (step->seconds == 0) {
        step->seconds = job.seconds - job.step_began;
        step->findings = job.current.findings;
        job.current = (step_cost){0};
    }
}

void end_step(int index)
{
    meet();
    add_own_cost(&job.result->steps[index]);
}

void __wrap_cs_end_job(MPI_Comm present)
{
    (void)present;
    for (running = 0; running < job.size; running++)
        add_own_cost(&job.result->last);
    _exit(0);
}

void __wrap_cs_end_job_together(const cs_call *call)
{
    (void)call;
    __wrap_cs_end_job(MPI_COMM_NULL);
}

/* These parts of the job's start are the process's, which has been through them. */
WRAP(cs_config_parse);
WRAP(cs_run_start);
WRAP(cs_run_start_writer);
WRAP(cs_tools_survey);
WRAP(cs_types_start);

cs_config *__wrap_cs_config_parse(const char *text, cs_catalogue *catalogue)
{
    static cs_config *parsed;
    return running == NO_RANK ? parsed = __real_cs_config_parse(text, catalogue) : parsed;
}

void __wrap_cs_run_start(MPI_Comm world, const cs_config *config, const int *node_of, int nodes)
{
    if (running == NO_RANK)
        __real_cs_run_start(world, config, node_of, nodes);
}

void __wrap_cs_run_start_writer(void *shared, int node_rank, int node_size)
{
    if (running == NO_RANK)
        __real_cs_run_start_writer(shared, node_rank, node_size);
}

void __wrap_cs_tools_survey(void)
{
}

bool __wrap_cs_types_start(MPI_Comm self)
{
    return running != NO_RANK || __real_cs_types_start(self);
}

static void be_rank(void)
{
    cs_job_start();
    cs_world.oversubscribed = true;
    job.program();
    meet();
    job.finished++;
    give_way(&(bool){false});
}

static void take_turn(int rank)
{
    load_state(rank);
    running = rank;
    swapcontext(&job.scheduler, &job.ranks[rank].context);
    running = NO_RANK;
    save_state(rank);
}

static void create_rank(ucontext_t *context, char *stack)
{
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(context, be_rank, 0);
}

static void run_ranks(void)
{
    char *stacks = mmap(NULL, (size_t)job.size * STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(stacks != MAP_FAILED);
    job.ranks = uncounted((size_t)job.size, sizeof *job.ranks);
    for (int rank = 0; rank < job.size; rank++)
        create_rank(&job.ranks[rank].context, stacks + (size_t)rank * STACK_BYTES);
    for (int idle_turns = 0; job.finished < job.size;) {
        const int64_t arrivals = job.arrivals;
        for (int rank = 0; rank < job.size; rank++)
            if (!job.ranks[rank].until || *job.ranks[rank].until)
                take_turn(rank);
        job.seconds += simulated.turn_seconds;
        idle_turns = job.arrivals > arrivals ? 0 : idle_turns + 1;
        if (idle_turns > MOST_IDLE_TURNS)
            fail("no rank has finished its step in %d turns", MOST_IDLE_TURNS);
    }
}

static _Noreturn void run_job(void)
{
    char config[1024];
    snprintf(config, sizeof config, "{\"trace\": {\"level\": \"summary\"}, \"log\": \"findings\"%s%s}",
             simulated.config ? ", " : "", simulated.config ? simulated.config : "");
    setenv("COLLSHIM_CONFIG", config, 1);
    setenv("OMPI_MCA_mpi_yield_when_idle", "0", 1); /* one process has nobody to yield to */
    start_memory(job.size);
    keep_initial_state();
    start_mpi(MPI_THREAD_SINGLE);
    job.seconds = cs_seconds();
    start_library(job.size);
    start_states(job.size);
    run_ranks();
    fflush(stdout);
    _exit(0);
}

job_cost run_cluster(cluster shape, void (*program)(void))
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    simulated = shape;
    simulated.turn_seconds = shape.turn_seconds > 0 ? shape.turn_seconds : 1e-6;
    job.program = program;
    job.size = shape.nodes * shape.ppn;
    job.result = mmap(NULL, sizeof *job.result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(job.result != MAP_FAILED);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        run_job();
    int status = -1;
    waitpid(child, &status, 0);
    const job_cost result = *job.result;
    munmap(job.result, sizeof *job.result);
    assert_int_equal(status, 0);
    return result;
}

cluster small_cluster(void)
{
    return (cluster){.nodes = 5, .ppn = 10};
}

cluster large_cluster(void)
{
    const char *size = getenv("CS_CLUSTER");
    return size && strcmp(size, "full") == 0 ? (cluster){.nodes = 80, .ppn = 128}
                                             : (cluster){.nodes = 20, .ppn = 40};
}

const sized_job *run_both_once(void (*program)(void), void (*tidy)(void), const char *const *names, int steps)
{
    static sized_job both[2];
    for (int index = 0; index < 2 && !both[1].shape.nodes; index++) {
        const cluster shape = index ? large_cluster() : small_cluster();
        both[index] = (sized_job){shape, run_cluster(shape, program)};
        if (tidy)
            tidy();
        for (int step = 0; step < steps; step++)
            print_step(names[step], shape, &both[index].counted.steps[step]);
    }
    return both;
}

int64_t doubling(int members)
{
    return 2 * (int64_t)cs_levels(members, 2);
}

void print_step(const char *name, cluster shape, const step_cost *step)
{
    const cost *most = &step->most;
    printf(
        "%2d x %-3d %-34s %-13s messages %5" PRId64 " (%8" PRId64 " B), in all %7" PRId64 "; library %" PRId64
        " (%6" PRId64 " B); heap %6" PRId64 ", scratch %7" PRId64 ", shared %6" PRId64 "\n",
        shape.nodes, shape.ppn, name, step->algorithm, most->messages, most->bytes, step->total.messages / 2,
        most->library_calls, most->library_bytes, most->heap, most->scratch, most->shared);
}
