/* Random correct programs that mix all kinds of call, against a serial model: see mixed.h.
 *
 *     mpiexec -n RANKS mixed_programs FIRST_SEED SEEDS [steps]
 *
 * A program depends only on its seed, the number of ranks and the MPI library, so one that fails can be run
 * alone. With `steps`, each rank prints its calls. A rank that stays in one call for 30 s, times
 * CS_TIMEOUT_FACTOR, names it and ends the job.
 */
#include <stdio.h>
#include <string.h>

#include "mixed/mixed.h"

enum { MIN_STEPS = 20, MAX_STEPS = 120 };

static const struct {
    void (*take)(void);
    int weight;
} steps[] = {
    {step_blocking_collective, 10},
    {step_nonblocking_collective, 12},
    {step_persistent_collective, 3},
    {step_message, 8},
    {step_persistent_message, 1},
    {step_restart, 5},
    {step_free_request, 1},
    {step_start, 4},
    {step_complete, 10},
    {step_test, 4},
    {step_dup, 2},
    {step_idup, 3},
    {step_split, 1},
    {step_create, 1},
    {step_create_group, 1},
    {step_intercomm_create, 2},
    {step_merge, 1},
    {step_free, 4},
    {step_attribute, 3},
    {step_open_or_close, 1},
    {step_view, 1},
    {step_seek, 1},
    {step_collective_access, 6},
    {step_independent_access, 4},
};

/* Each program leaves out some kinds of step and favours others, which makes rare sequences likelier. */
static int roll_weights(int *weights)
{
    static const int factors[] = {0, 1, 1, 4};
    int total = 0;
    while (total == 0)
        for (int i = 0; i < LENGTH(steps); i++)
            total += weights[i] = steps[i].weight * factors[roll(&program.shared, 0, LENGTH(factors) - 1)];
    return total;
}

static void take_steps(void)
{
    int weights[LENGTH(steps)];
    const int total = roll_weights(weights), count = roll(&program.shared, MIN_STEPS, MAX_STEPS);
    for (program.step = 1; program.step <= count; program.step++) {
        int kind = 0;
        for (int left = roll(&program.shared, 1, total); left > weights[kind]; kind++)
            left -= weights[kind];
        steps[kind].take();
    }
}

static void run_program(long long seed)
{
    /* For the failures in which the library or collshim ends the job. */
    if (program.me == 0) {
        printf("begin %lld\n", seed);
        fflush(stdout);
    }
    program.seed = seed;
    program.step = program.operation_count = program.communicator_count = 0;
    program.shared = dice_for((dice){(uint64_t)seed}, -1);
    program.own = dice_for(program.shared, program.me);
    add_world();
    const rank_set everyone = program.communicators[0].members;
    program.late = roll_subset(roll_subset(everyone));
    create_keyval();

    take_steps();

    close_files();
    free_communicators();
    meet(everyone);
    free_keyval();
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    program.prints_steps = argc == 4 && strcmp(argv[3], "steps") == 0;
    if (argc != 3 + program.prints_steps)
        fail("usage: %s FIRST_SEED SEEDS [steps]", argv[0]);
    const long long first = parse_number(argv[1]), count = parse_number(argv[2]);
    program.me = RANK;
    program.size = RANKS;
    MPI_Comm_dup(MPI_COMM_WORLD, &program.control);
    watch_for_failures();

    for (long long seed = first; seed < first + count; seed++)
        run_program(seed);

    MPI_Comm_free(&program.control);
    announce("MPI_Finalize");
    MPI_Finalize();
    if (program.me == 0)
        printf("ok %lld seeds\n", count);
    return 0;
}
