#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/guest.h"
#include "support/exercise.h"

const char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        fail("%s is not set", name);
    return value;
}

void step_init(void)
{
    start_mpi(MPI_THREAD_SINGLE);
}

void step_finalize(void)
{
    MPI_Finalize();
}

void step_calls(void)
{
    exercise_all(MPI_COMM_WORLD, FEW);
    exercise_all(MPI_COMM_WORLD, MANY / size_of(MPI_COMM_WORLD));
}

void step_many_calls(void)
{
    for (int i = 0; i < 10000; i++)
        MPI_Barrier(MPI_COMM_SELF);
}

void step_warning(void)
{
    int value = 0;
    MPI_Bcast(&value, 1, rank_in(MPI_COMM_WORLD) == 0 ? MPI_INT : MPI_UNSIGNED, 0, MPI_COMM_WORLD);
}

void step_error(void)
{
    int values[2] = {0};
    MPI_Bcast(values, rank_in(MPI_COMM_WORLD) == 0 ? 1 : 2, MPI_INT, 0, MPI_COMM_WORLD);
}

long trace_bytes(void)
{
    static char path[4096];
    if (!*path) {
        glob_t found;
        snprintf(path, sizeof path, "%s/*/", setting("COLLSHIM_OUTPUT"));
        EXPECT(glob(path, 0, NULL, &found) == 0);
        snprintf(path, sizeof path, "%strace/rank-%d.json", found.gl_pathv[0], rank_in(MPI_COMM_WORLD));
        globfree(&found);
    }
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* Until collshim's thread has named the sites so far, and written their events. */
void step_await_trace(void)
{
    const long before = trace_bytes();
    MPI_Barrier(MPI_COMM_SELF);
    while (trace_bytes() == before)
        usleep(10000);
}

int main(int argc, char **argv)
{
#define STEP_ROW(name) {#name, step_##name},
    static const test_case steps[] = {GUEST_STEPS(STEP_ROW)};
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        int step = 0;
        while (strcmp(steps[step].name, argv[i]) != 0)
            EXPECT(++step < LENGTH(steps));
        set_context("%s", argv[i]);
        steps[step].run();
    }
    return 0;
}
