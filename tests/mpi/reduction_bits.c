/* Reductions of doubles whose bits depend on the order of the operands.
 *
 *     mpiexec -n RANKS reduction_bits [alike] [doubling] [scans] COUNT...
 *
 * Prints a hash of all results, to compare between runs. The words ask for more: that an Allreduce gives all
 * ranks the same bits, that its sums are those of recursive doubling, and that an Exscan gives the Scan of
 * the rank before.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/dice.h"
#include "support/support.h"

static int rank, size;
static bool alike, doubling, scans;
static uint64_t all_results;

typedef struct {
    const char *name;
    MPI_Op op;
    bool adds;
} operation;

/* A maximum depends on the order where it meets a NaN, or zeros of both signs. */
static double operand(const operation *how, int from, int index)
{
    static const double ties[] = {0.0, -0.0, NAN, -NAN, 0.0, -0.0, 1, -1};
    dice source = dice_for(dice_for((dice){1}, from), index);
    if (!how->adds)
        return ties[roll(&source, 0, LENGTH(ties) - 1)];
    const double numerator = roll(&source, -1000, 1000);
    return numerator / 7 * (1 << roll(&source, 0, 30));
}

/* The first ranks pair up until a power of two is left. */
static double sum_by_doubling(const operation *how, int index)
{
    double sums[MAX_RANKS] = {0};
    int core = 1;
    while (2 * core <= size)
        core *= 2;
    for (int leaf = 0, from = 0; leaf < core; leaf++) {
        sums[leaf] = operand(how, from++, index);
        if (leaf < size - core)
            sums[leaf] += operand(how, from++, index);
    }
    for (int distance = 1; distance < core; distance *= 2)
        for (int leaf = 0; leaf < core; leaf += 2 * distance)
            sums[leaf] += sums[leaf + distance];
    return sums[0];
}

static uint64_t hash_of(const double *values, int count)
{
    uint64_t hash = 0;
    for (int index = 0; index < count; index++) {
        uint64_t bits;
        memcpy(&bits, &values[index], sizeof bits);
        hash = (hash ^ hash >> 31) * UINT64_C(0x9e3779b97f4a7c15) + bits;
    }
    return hash;
}

/* Returns this rank's `hash`, as the rank before has it. */
static uint64_t from_rank_before(uint64_t hash)
{
    MPI_Sendrecv_replace(&hash, 1, MPI_UINT64_T, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return hash;
}

static uint64_t record(const double *values, int count)
{
    const uint64_t hash = hash_of(values, count);
    all_results = all_results * 1000003 + hash;
    return hash;
}

/* Twice, with another rank late. */
static void allreduce(const operation *how, const double *own, double *result, int count)
{
    uint64_t hashes[2];
    for (int in_place = 0; in_place <= 1; in_place++) {
        memcpy(result, own, (size_t)count * sizeof *own);
        if (rank == in_place * (size - 1))
            usleep(500);
        MPI_Allreduce(in_place ? MPI_IN_PLACE : own, result, count, MPI_DOUBLE, how->op, MPI_COMM_WORLD);
        hashes[in_place] = record(result, count);
    }
    if (alike)
        EXPECT(from_rank_before(hashes[0]) == hashes[0] && hashes[1] == hashes[0]);
    for (int index = rank; doubling && how->adds && index < count; index += size)
        EXPECT(result[index] == sum_by_doubling(how, index));
}

static void reduce_and_scan(const operation *how, const double *own, double *result, int count)
{
    MPI_Reduce(own, result, count, MPI_DOUBLE, how->op, size / 2, MPI_COMM_WORLD);
    record(result, rank == size / 2 ? count : 0);
    MPI_Scan(own, result, count, MPI_DOUBLE, how->op, MPI_COMM_WORLD);
    const uint64_t scan_before = from_rank_before(record(result, count));
    MPI_Exscan(own, result, count, MPI_DOUBLE, how->op, MPI_COMM_WORLD);
    if (rank > 0)
        EXPECT(record(result, count) == scan_before || !scans);
}

static void run(const operation *how, int count)
{
    set_context("%s of %d doubles", how->name, count);
    double *own = allocate((size_t)count, sizeof *own), *result = allocate((size_t)count, sizeof *result);
    for (int index = 0; index < count; index++)
        own[index] = operand(how, rank, index);
    allreduce(how, own, result, count);
    reduce_and_scan(how, own, result, count);
    free(own);
    free(result);
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type) /* NOLINT: MPI_User_function */
{
    (void)type;
    for (int index = 0; index < *count; index++)
        ((double *)inout)[index] += ((const double *)in)[index];
}

int main(int argc, char **argv)
{
    MPI_Op users_sum;
    start_mpi(MPI_THREAD_SINGLE);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    MPI_Op_create(add, true, &users_sum);
    const operation operations[] = {{"sum", MPI_SUM, true},
                                    {"user's sum", users_sum, true},
                                    {"max", MPI_MAX, false},
                                    {"min", MPI_MIN, false}};
    for (int word = 1; word < argc; word++)
        if (strcmp(argv[word], "alike") == 0)
            alike = true;
        else if (strcmp(argv[word], "doubling") == 0)
            doubling = true;
        else if (strcmp(argv[word], "scans") == 0)
            scans = true;
        else
            for (int index = 0; index < LENGTH(operations); index++)
                run(&operations[index], (int)parse_number(argv[word]));
    for (int turn = 1; turn < size; turn++)
        all_results = all_results * 1000003 + from_rank_before(all_results);
    if (rank == 0)
        printf("bits %llu\n", (unsigned long long)all_results);
    MPI_Op_free(&users_sum);
    return MPI_Finalize();
}
