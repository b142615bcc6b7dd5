#include "file/faults/faults.h"

int total(int value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

#define CASE_ROW(name) {#name, name},

int main(int argc, char **argv)
{
    static const test_case cases[] = {FAULT_CASES(CASE_ROW) WATCHED_CASES(CASE_ROW)};
    return run_cases(argc, argv, cases, LENGTH(cases), MPI_THREAD_SINGLE);
}
