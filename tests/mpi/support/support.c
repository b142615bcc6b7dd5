#include "support/support.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local char context[512];
static int world_rank;

void fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "FAILED on world rank %d: %s\n%s", world_rank, message, context);
    _exit(1);
}

void set_context(const char *format, ...)
{
    char text[sizeof context - 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    snprintf(context, sizeof context, "  in %s\n", text);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        fail("no memory for %zu x %zu bytes", count, size);
    return memory;
}

int rank_in(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

int size_of(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

long long parse_number(const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    if (end == text || *end)
        fail("'%s' is not a number", text);
    return number;
}

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGTERM};
static struct sigaction earlier_actions[LENGTH(fatal_signals)];

/* SIGTERM is among them so that a hang, once timed out, names its case too. */
static void print_context(int number)
{
    if (write(STDERR_FILENO, context, strlen(context)) < 0)
        _exit(1);
    for (int i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &earlier_actions[i], NULL);
    raise(number);
}

void start_mpi(int level)
{
    int granted;
    MPI_Init_thread(NULL, NULL, level, &granted);
    world_rank = rank_in(MPI_COMM_WORLD);
    EXPECT(granted >= level);
    EXPECT(size_of(MPI_COMM_WORLD) <= MAX_RANKS);
    for (int i = 0; i < LENGTH(fatal_signals); i++)
        sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = print_context}, &earlier_actions[i]);
}

/* The messages have a communicator to themselves, out of reach of a case's wildcard receives. Unlike a
 * duplicate, it has no place in the world's order of calls. */
void meet_unseen(void)
{
    static bool made;
    static MPI_Comm comm;
    if (!made) {
        MPI_Group everyone;
        MPI_Comm_group(MPI_COMM_WORLD, &everyone);
        MPI_Comm_create_group(MPI_COMM_WORLD, everyone, 32000, &comm);
        MPI_Group_free(&everyone);
        made = true;
    }
    const int size = size_of(comm);
    for (int step = 1; step < size; step *= 2)
        MPI_Sendrecv(NULL, 0, MPI_INT, (world_rank + step) % size, 0, NULL, 0, MPI_INT,
                     (world_rank + size - step) % size, 0, comm, MPI_STATUS_IGNORE);
}

static const test_case *find_case(const char *name, const test_case *cases, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(cases[i].name, name) == 0)
            return &cases[i];
    fail("no case is called '%s'", name);
}

int run_cases(int argc, char **argv, const test_case *cases, int count, int thread_level)
{
    start_mpi(thread_level);
    EXPECT(argc > 1);
    meet_unseen();
    for (int i = 1; i < argc; i++) {
        set_context("%s", argv[i]);
        find_case(argv[i], cases, count)->run();
        meet_unseen();
        if (world_rank == 0) {
            printf("ok %s\n", argv[i]);
            fflush(stdout);
        }
    }
    return MPI_Finalize();
}
