/* Its builds may differ in TABLE, the size of the file, and in FRAME, that of run's stack frame. */
#include <mpi.h>

#ifndef TABLE
#define TABLE 1
#endif
#ifndef FRAME
#define FRAME 512
#endif

const char table[TABLE] = {1};

int run(void);

int run(void)
{
    volatile char frame[FRAME];
    for (int i = 0; i < FRAME; i++)
        frame[i] = 0x55;
    const int result = MPI_Barrier(MPI_COMM_WORLD); /* site: plugin */
    return result + frame[0] - 0x55;
}
