/* The last rank loads the runtimes that the arguments name, some time after MPI_Init, and claims buffers in
 * the last of them. Rank 0 prints a line for each of the calls that the trace will show: "host" or "device".
 */
#include <dlfcn.h>
#include <stdio.h>

#include "mock.h"
#include "support/exercise.h"

static mock_runtime unloaded, *runtime = &unloaded;

static void load_runtime(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fail("%s", dlerror());
    runtime = dlsym(library, "mock");
    EXPECT(runtime);
}

/* For the next call. */
static void claim(const void *start, size_t length, mock_memory memory)
{
    runtime->start = start;
    runtime->length = length;
    runtime->memory = memory;
    if (rank_in(MPI_COMM_WORLD) == 0)
        puts(memory >= MOCK_DEVICE ? "device" : "host");
}

static void make_calls(mock_memory memory, bool receiving)
{
    for (call_kind kind = 0; kind < BARRIER; kind++) {
        /* Between nodes, the library makes some large one-block calls in any case. */
        exercise *call =
            exercise_prepare(kind, MPI_COMM_WORLD, kind % 2 || kind >= BCAST ? FEW : MANY, false);
        claim(receiving && kind != BCAST ? call->receive : call->send, call->length * sizeof(int), memory);
        exercise_run(call);
        exercise_verify(call);
    }
}

/* The very same call, whose second block is in host memory, then on the device, and so on. */
static void repeat_call(void)
{
    exercise *call = exercise_prepare(ALLTOALLV, MPI_COMM_WORLD, FEW, false);
    for (int turn = 0; turn < 4; turn++) {
        claim(call->send + FEW, FEW * sizeof(int), turn % 2 ? MOCK_DEVICE : MOCK_UNKNOWN);
        exercise_run(call);
    }
    exercise_verify(call);
}

/* Only the second piece of the first block is on the device. */
static void send_pieces(void)
{
    int sent[3 * MAX_RANKS] = {0}, received[3 * MAX_RANKS], counts[MAX_RANKS], places[MAX_RANKS];
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    for (int peer = 0; peer < MAX_RANKS; peer++) {
        counts[peer] = 1;
        places[peer] = peer;
    }
    claim(&sent[2], sizeof(int), MOCK_DEVICE);
    MPI_Alltoallv(sent, counts, places, ends, received, counts, places, ends, MPI_COMM_WORLD);
    MPI_Type_free(&ends);
}

static void access_file(void)
{
    MPI_File file;
    const int rank = rank_in(MPI_COMM_WORLD);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    for (mock_memory memory = MOCK_REGISTERED; memory <= MOCK_DEVICE; memory++) {
        int written = rank + 100 * (int)memory, read = -1;
        const MPI_Offset offset = rank * (MPI_Offset)sizeof(int);
        claim(&written, sizeof written, memory);
        MPI_File_write_at_all(file, offset, &written, 1, MPI_INT, MPI_STATUS_IGNORE);
        claim(&read, sizeof read, memory);
        MPI_File_read_at_all(file, offset, &read, 1, MPI_INT, MPI_STATUS_IGNORE);
        EXPECT(read == written);
    }
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    start_mpi(MPI_THREAD_SINGLE);
    make_calls(MOCK_UNKNOWN, false);
    for (int index = 1; index < argc && rank_in(MPI_COMM_WORLD) == size_of(MPI_COMM_WORLD) - 1; index++)
        load_runtime(argv[index]);
    for (int drivers = 0; drivers <= 2; drivers++) {
        runtime->drivers = drivers;
        make_calls(MOCK_UNKNOWN, false);
        EXPECT(!dlerror());
    }
    for (mock_memory memory = MOCK_PINNED; memory <= MOCK_FAILING; memory++) {
        make_calls(memory, false);
        make_calls(memory, true);
    }
    repeat_call();
    send_pieces();
    access_file();
    MPI_Finalize();
    return runtime->contexts;
}
