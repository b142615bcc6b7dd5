/* Workloads of small calls on files. A size is the bytes of a rank's share. */
#include "cli/bench/scratch.h"

static void plan_share(cs_bench_job *job, int64_t size)
{
    job->send.length = job->receive.length = size / (int64_t)sizeof(double);
    job->files.share_start = job->rank * job->send.length;
}

static MPI_File handle_of(const cs_real_calls *mpi, const cs_bench_job *job)
{
    return job->files.handles[cs_side_of(job, mpi)];
}

static MPI_Offset share_offset(const cs_bench_job *job)
{
    return job->files.share_start * (MPI_Offset)sizeof(double);
}

static void write_at(const cs_real_calls *mpi, const cs_bench_job *job, MPI_Offset offset)
{
    cs_scratch_require(job, "write",
                       mpi->File_write_at_all(handle_of(mpi, job), offset, job->send.buffer,
                                              (int)job->send.length, MPI_DOUBLE, MPI_STATUS_IGNORE));
}

static void call_write(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    write_at(mpi, job, share_offset(job));
}

static void call_read(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    cs_scratch_require(job, "read",
                       mpi->File_read_at_all(handle_of(mpi, job), share_offset(job), job->receive.buffer,
                                             (int)job->receive.length, MPI_DOUBLE, MPI_STATUS_IGNORE));
}

static void set_view(const cs_real_calls *mpi, const cs_bench_job *job, MPI_Datatype filetype)
{
    cs_scratch_require(
        job, "set a view of",
        mpi->File_set_view(handle_of(mpi, job), 0, MPI_BYTE, filetype, "native", MPI_INFO_NULL));
}

/* As HDF5 writes a hyperslab: through a filetype that is made for the write, and then back to plain bytes. */
static void call_between_views(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    const int length = (int)job->send.length, whole = length * job->ranks, start = length * job->rank;
    MPI_Datatype filetype = MPI_DATATYPE_NULL;
    mpi->Type_create_subarray(1, &whole, &length, &start, MPI_ORDER_C, MPI_DOUBLE, &filetype);
    mpi->Type_commit(&filetype);
    set_view(mpi, job, filetype);
    write_at(mpi, job, 0);
    set_view(mpi, job, MPI_BYTE);
    mpi->Type_free(&filetype);
}

static void plan_open(cs_bench_job *job, int64_t files)
{
    job->receive.length = files;
}

/* The result is the mode that the handle reports. */
static void call_open(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    for (int64_t index = 0; index < job->receive.length; index++) {
        MPI_File file = cs_scratch_open(job, cs_side_of(job, mpi), MPI_MODE_RDWR);
        int mode = 0;
        PMPI_File_get_amode(file, &mode);
        job->receive.buffer[index] = mode;
        cs_scratch_require(job, "close", mpi->File_close(&file));
    }
}

const cs_workload cs_workload_write_at_all = {.name = "write_at_all",
                                              .file = CS_WRITES_FILE,
                                              .stays_open = true,
                                              .plan = plan_share,
                                              .call = call_write};
const cs_workload cs_workload_read_at_all = {
    .name = "read_at_all", .file = CS_READS_FILE, .stays_open = true, .plan = plan_share, .call = call_read};
const cs_workload cs_workload_between_views = {.name = "between_views",
                                               .file = CS_WRITES_FILE,
                                               .stays_open = true,
                                               .more_events = 2,
                                               .plan = plan_share,
                                               .call = call_between_views};
const cs_workload cs_workload_open_close = {
    .name = "open_close", .unit = "file", .file = CS_OPENS_FILE, .plan = plan_open, .call = call_open};
