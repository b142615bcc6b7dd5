/* driver MODULE VICTIM DATA_FIRST DATA_STRIDE BULK_FIRST BULK_STRIDE: a run in which nothing fails, and one
 * for every STRIDE-th allocation of each source from its FIRST on. They fail on the world rank VICTIM, or
 * with -1 on all ranks. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "out_of_memory/out_of_memory.h"
#include "support/support.h"

static const char *const source_names[] = {"data", "bulk"};
static const char *module_path;
static int victim;

/* Whether an allocation failed on any rank. */
static bool run_job(source from, long failing)
{
    char label[32];
    snprintf(label, sizeof label, "%s-%ld", source_names[from], failing);
    set_context("the run %s", label);
    setenv("COLLSHIM_LABEL", label, 1);
    void *module = dlopen(module_path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        fail("%s", dlerror());
    __typeof__(run_with_plan) *entry;
    *(void **)&entry = dlsym(module, "run_with_plan");
    failure_plan plan = {.source = from,
                         .failing = victim < 0 || victim == rank_in(MPI_COMM_WORLD) ? failing : 0};
    entry(&plan);
    EXPECT(dlclose(module) == 0 && !dlopen(module_path, RTLD_NOW | RTLD_NOLOAD));
    MPI_Allreduce(MPI_IN_PLACE, &plan.has_failed, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return plan.has_failed;
}

static void fail_in_turn(source from, long first, long stride)
{
    long runs = 0;
    while (run_job(from, first + runs * stride))
        runs++;
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("%s %ld\n", source_names[from], runs);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 3 + 2 * SOURCES);
    module_path = argv[1];
    victim = (int)parse_number(argv[2]);
    run_job(DATA, 0);
    for (source from = 0; from < SOURCES; from++)
        fail_in_turn(from, parse_number(argv[3 + 2 * from]), parse_number(argv[4 + 2 * from]));
    return MPI_Finalize();
}
