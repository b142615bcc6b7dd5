/* hunger MODULE VICTIM DATA_FIRST DATA_STRIDE BULK_FIRST BULK_STRIDE: a life in which nothing fails, and one
 * for every STRIDE-th allocation of each source from its FIRST on. They fail on the world rank VICTIM, or
 * with -1 on all ranks. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "hunger/hunger.h"
#include "support/support.h"

static const char *const source_names[] = {"data", "bulk"};
static const char *module_path;
static int victim;

/* Whether an allocation failed on any rank. */
static bool run_life(source from, long doomed)
{
    char label[32];
    snprintf(label, sizeof label, "%s-%ld", source_names[from], doomed);
    set_context("the life %s", label);
    setenv("COLLSHIM_LABEL", label, 1);
    void *module = dlopen(module_path, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        fail("%s", dlerror());
    __typeof__(live) *entry;
    *(void **)&entry = dlsym(module, "live");
    famine plan = {.source = from, .doomed = victim < 0 || victim == rank_in(MPI_COMM_WORLD) ? doomed : 0};
    entry(&plan);
    EXPECT(dlclose(module) == 0 && !dlopen(module_path, RTLD_NOW | RTLD_NOLOAD));
    MPI_Allreduce(MPI_IN_PLACE, &plan.has_struck, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return plan.has_struck;
}

static void fail_in_turn(source from, long first, long stride)
{
    long lives = 0;
    while (run_life(from, first + lives * stride))
        lives++;
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("%s %ld\n", source_names[from], lives);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 3 + 2 * SOURCES);
    module_path = argv[1];
    victim = (int)parse_number(argv[2]);
    run_life(DATA, 0);
    for (source from = 0; from < SOURCES; from++)
        fail_in_turn(from, parse_number(argv[3 + 2 * from]), parse_number(argv[4 + 2 * from]));
    return MPI_Finalize();
}
