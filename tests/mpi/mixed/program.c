/* What all steps use: the name of the present call, random ranks, and a barrier. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mixed/mixed.h"

enum { HANG_SECONDS = 30, MAX_DELAY_MICROSECONDS = 2000 };

struct program program;

static char hang_report[512];
static unsigned hang_seconds;

/* The pause lets the other ranks report before the launcher kills them. */
static void report_hang(int number)
{
    (void)number;
    if (write(STDERR_FILENO, hang_report, strlen(hang_report)) > 0)
        sleep(2);
    _exit(1);
}

static void report_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    expect_success(*code, "a call", __FILE__, __LINE__);
}

void watch_for_failures(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(report_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);

    const char *factor = getenv("CS_TIMEOUT_FACTOR");
    hang_seconds = (unsigned)(HANG_SECONDS * (factor ? strtod(factor, NULL) : 1));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
}

void announce(const char *format, ...)
{
    char text[400];
    const int used = snprintf(text, sizeof text, "seed %lld, step %d, rank %d of %d: ", program.seed,
                              program.step, program.me, program.size);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, sizeof text - (size_t)used, format, arguments);
    va_end(arguments);

    alarm(hang_seconds);
    set_context("%s", text);
    snprintf(hang_report, sizeof hang_report, "HUNG in %s\n", text);
    if (program.prints_steps)
        fprintf(stderr, "%s\n", text);
    if (has(program.late, program.me) && one_in(&program.own, 8))
        usleep((useconds_t)roll(&program.own, 0, MAX_DELAY_MICROSECONDS));
}

int roll_member(rank_set ranks)
{
    for (int skipped = roll(&program.shared, 1, __builtin_popcountll(ranks)); skipped > 1; skipped--)
        ranks &= ranks - 1;
    return __builtin_ctzll(ranks);
}

rank_set roll_subset(rank_set ranks)
{
    return ranks & roll_bits(&program.shared);
}

void meet(rank_set ranks)
{
    const int leader = __builtin_ctzll(ranks);
    announce("barrier by messages");
    if (program.me != leader) {
        MPI_Sendrecv(NULL, 0, MPI_INT, leader, 0, NULL, 0, MPI_INT, leader, 0, program.control,
                     MPI_STATUS_IGNORE);
        return;
    }
    EACH_RANK (rank, ranks & ~only(leader))
        MPI_Recv(NULL, 0, MPI_INT, rank, 0, program.control, MPI_STATUS_IGNORE);
    EACH_RANK (rank, ranks & ~only(leader))
        MPI_Send(NULL, 0, MPI_INT, rank, 0, program.control);
}
