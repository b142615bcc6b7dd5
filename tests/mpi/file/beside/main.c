#include "file/beside/beside.h"

void write_and_read_in_turn(MPI_File file, int count)
{
    view_strided(file, in_turn(2));
    write_strided(file, ALL, in_turn(2), 0, count);
    MPI_Barrier(MPI_COMM_WORLD);
    read_strided(file, AT_ALL, in_turn(2), 0, count);
}

#define CASE_ROW(name) {#name, name},

int main(int argc, char **argv)
{
    static const test_case cases[] = {CASES(CASE_ROW)};
    return run_cases(argc, argv, cases, LENGTH(cases), MPI_THREAD_SINGLE);
}
