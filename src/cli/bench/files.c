/* Workloads that open a file, set a view, make one collective access and close it. The ranks' views cover the
 * file without a hole. The filetype stands in send.types[0]. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/number.h"
#include "cli/bench/scratch.h"

enum { SHUFFLED_PER_RANK = 256 };

static void set_view(cs_bench_job *job, int64_t length, int64_t first_double, MPI_Datatype filetype)
{
    if (filetype != MPI_DOUBLE)
        PMPI_Type_commit(&filetype);
    job->send.types[0] = filetype;
    job->send.length = job->receive.length = length;
    job->files.displacement = first_double * (MPI_Offset)sizeof(double);
    job->files.share_start = job->rank * length;
}

/* The smaller the pieces, the smaller the file: the libraries take their time by the piece. */
static void plan_interleaved(cs_bench_job *job, int64_t piece_bytes)
{
    int64_t bytes = (piece_bytes < 256 ? 2 : piece_bytes < 16 * CS_KIB ? 16 : 32) * CS_MIB;
    int piece = (int)(piece_bytes / (int64_t)sizeof(double));
    MPI_Datatype filetype = MPI_DATATYPE_NULL;
    PMPI_Type_vector((int)(bytes / piece_bytes), piece, piece * job->ranks, MPI_DOUBLE, &filetype);
    set_view(job, bytes / (int64_t)sizeof(double), (int64_t)job->rank * piece, filetype);
}

/* A cube, split along its fastest axis. Some ranks get nothing where ranks outnumber points. */
static void plan_array(cs_bench_job *job, int64_t size)
{
    int start = (int)(size * job->rank / job->ranks);
    int width = (int)(size * (job->rank + 1) / job->ranks) - start;
    const int shape[3] = {(int)size, (int)size, (int)size};
    const int lengths[3] = {(int)size, (int)size, width};
    const int starts[3] = {0, 0, start};
    MPI_Datatype filetype = MPI_DOUBLE;
    if (width > 0)
        PMPI_Type_create_subarray(3, shape, lengths, starts, MPI_ORDER_C, MPI_DOUBLE, &filetype);
    set_view(job, size * size * width, 0, filetype);
    job->files.share_start = size * size * start;
}

/* Deals `each` places to every rank, in a shuffle that all ranks make alike, and notes this rank's. */
static void deal(const cs_bench_job *job, int64_t first, int each, int *owners, MPI_Aint *offsets)
{
    int places = each * job->ranks;
    for (int place = 0; place < places; place++) {
        int other = (int)(cs_mix((uint64_t)first + 1, (uint64_t)place) % (uint64_t)(place + 1));
        owners[place] = owners[other];
        owners[other] = place % job->ranks;
    }
    for (int place = 0; place < places; place++)
        if (owners[place] == job->rank)
            *offsets++ = (first + place) * (MPI_Aint)sizeof(double);
}

/* Single elements at random places, as a partitioned mesh has them. */
static void plan_irregular(cs_bench_job *job, int64_t count)
{
    MPI_Aint *offsets = calloc((size_t)count, sizeof *offsets);
    int *owners = calloc((size_t)job->ranks * SHUFFLED_PER_RANK, sizeof *owners);
    job->out_of_memory = !offsets || !owners;
    if (offsets && owners) {
        for (int64_t done = 0; done < count; done += SHUFFLED_PER_RANK)
            deal(job, done * job->ranks, (int)cs_min(SHUFFLED_PER_RANK, count - done), owners,
                 offsets + done);
        MPI_Datatype filetype = MPI_DATATYPE_NULL;
        PMPI_Type_create_hindexed_block((int)count, 1, offsets, MPI_DOUBLE, &filetype);
        set_view(job, count, 0, filetype);
    }
    free(offsets);
    free(owners);
}

static void plan_contiguous(cs_bench_job *job, int64_t bytes)
{
    int64_t length = bytes / (int64_t)sizeof(double);
    set_view(job, length, job->rank * length, MPI_DOUBLE);
}

static void access_file(const cs_real_calls *mpi, const cs_bench_job *job, bool writing)
{
    const int mode = writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, count = (int)job->send.length;
    MPI_File file = cs_scratch_open(job, cs_side_of(job, mpi), mode);
    int code = mpi->File_set_view(file, job->files.displacement, MPI_DOUBLE, job->send.types[0], "native",
                                  MPI_INFO_NULL);
    cs_scratch_require(job, "set a view of", code);
    if (writing)
        code = mpi->File_write_all(file, job->send.buffer, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    else
        code = mpi->File_read_all(file, job->receive.buffer, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    cs_scratch_require(job, writing ? "write" : "read", code);
    cs_scratch_require(job, "close", mpi->File_close(&file));
}

static void call_write(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    access_file(mpi, job, true);
}

static void call_read(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    access_file(mpi, job, false);
}

#define BOTH_WAYS(shape, size_unit)                                        \
    const cs_workload cs_workload_write_##shape = {.name = #shape,         \
                                                   .unit = (size_unit),    \
                                                   .file = CS_WRITES_FILE, \
                                                   .more_events = 1,       \
                                                   .plan = plan_##shape,   \
                                                   .call = call_write};    \
    const cs_workload cs_workload_read_##shape = {.name = #shape,          \
                                                  .unit = (size_unit),     \
                                                  .file = CS_READS_FILE,   \
                                                  .more_events = 1,        \
                                                  .plan = plan_##shape,    \
                                                  .call = call_read}

BOTH_WAYS(interleaved, NULL);
BOTH_WAYS(array, "^3");
BOTH_WAYS(irregular, "");
BOTH_WAYS(contiguous, NULL);
