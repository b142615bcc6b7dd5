#include <stdio.h>
#include <sys/resource.h>

#include "resources/resources.h"

long long peak_bytes(void)
{
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss * 1024LL;
}

void print_largest(const char *name, long long value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG_LONG, MPI_MAX, MPI_COMM_WORLD);
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("%s %lld\n", name, value);
}

#define CASE_ROW(name) {#name, name},

int main(int argc, char **argv)
{
    static const test_case cases[] = {RESOURCE_CASES(CASE_ROW)};
    return run_cases(argc, argv, cases, LENGTH(cases), MPI_THREAD_SINGLE);
}
