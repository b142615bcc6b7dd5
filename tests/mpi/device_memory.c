/* The last rank loads the driver that argv[1] names, some time after MPI_Init. Each of the seven calls is
 * then made with its send buffer on the device, with its receive buffer there, and with neither. */
#include <dlfcn.h>

#include "mock_cuda.h"
#include "support/exercise.h"

static mock_claim_function *load_driver(const char *path)
{
    mock_claim_function *claim;
    void *driver = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!driver)
        fail("%s", dlerror());
    *(void **)&claim = dlsym(driver, "mock_claim");
    EXPECT(claim);
    return claim;
}

int main(int argc, char **argv)
{
    enum { SEND, RECEIVE, NEITHER };
    start_mpi(MPI_THREAD_SINGLE);
    EXPECT(argc == 2);
    exercise_all(MPI_COMM_WORLD, FEW);

    bool last = rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1;
    mock_claim_function *claim = last ? load_driver(argv[1]) : NULL;
    for (int place = SEND; place <= NEITHER; place++)
        for (call_kind kind = 0; kind < CALL_COUNT; kind++) {
            exercise *call = exercise_prepare(kind, MPI_COMM_WORLD, kind % 2 ? FEW : MANY, false);
            if (claim)
                claim(place == SEND ? call->send : call->receive,
                      place == NEITHER ? 0 : call->length * sizeof(int));
            exercise_run(call);
            exercise_verify(call);
        }
    return MPI_Finalize();
}
