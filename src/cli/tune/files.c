#include "cli/tune/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "cli/command.h"

enum { PATH_BYTES = PATH_MAX + 16 };

/* Where no run says what the pieces are: short, long, and a rank's whole access. */
static const int64_t usual_pieces[] = {512, 32 * (int64_t)CS_KIB, INT64_MAX};

bool cs_tune_directory_make(const cs_sides *sides, const char *parent, char directory[PATH_MAX])
{
    int rank = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        char whole[PATH_MAX];
        errno = ENAMETOOLONG;
        if (!realpath(parent, whole) ||
            snprintf(directory, PATH_MAX, "%s/collshim-tune-XXXXXX", whole) >= PATH_MAX ||
            !mkdtemp(directory)) {
            cs_command_fail("--io-dir: cannot make a directory in %s: %s", parent, strerror(errno));
            *directory = '\0';
        }
    }
    sides->calls[CS_LIBRARY].Bcast(directory, PATH_MAX, MPI_CHAR, 0, MPI_COMM_WORLD);
    double unseen = access(directory, W_OK) != 0;
    cs_sides_maximum(sides, &unseen, 1);
    if (unseen > 0 && rank == 0 && *directory) {
        cs_command_fail("--io-dir: %s is not on a file system that all ranks share", parent);
        rmdir(directory);
    }
    return unseen == 0;
}

void cs_tune_directory_remove(const char *directory)
{
    DIR *listing = opendir(directory);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(directory);
}

static void require(const cs_tune_case *tune_case, int result)
{
    if (result == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    PMPI_Error_string(result, text, &length);
    cs_tune_directory_remove(tune_case->directory);
    PMPI_Abort(MPI_COMM_WORLD, cs_command_fail("--io-dir: an access in %s failed: %s. Is there room?",
                                               tune_case->directory, text));
}

/* Access number `index` has a region of the file to itself, in which the ranks' pieces take turns. */
static int set_view(const cs_real_calls *mpi, const cs_bench_job *job, MPI_File file, int index)
{
    const cs_tune_case *tune_case = job->pattern;
    const int64_t unit = sizeof(double), wanted = tune_case->pattern.piece_bytes
                                                      ? tune_case->pattern.piece_bytes
                                                      : usual_pieces[(size_t)index % CS_LENGTH(usual_pieces)];
    const int64_t piece = cs_max(1, cs_min(wanted / unit, job->send.length));
    const int64_t region = cs_round_up(job->send.length, usual_pieces[1] / unit) * job->ranks;
    MPI_Datatype dense = MPI_DATATYPE_NULL, spaced = MPI_DATATYPE_NULL;
    PMPI_Type_contiguous((int)piece, MPI_DOUBLE, &dense);
    PMPI_Type_create_resized(dense, 0, piece * job->ranks * unit, &spaced);
    PMPI_Type_commit(&spaced);
    const int result =
        mpi->File_set_view(file, (index * region + job->rank * piece) * unit, MPI_DOUBLE,
                           piece == job->send.length ? MPI_DOUBLE : spaced, "native", MPI_INFO_NULL);
    PMPI_Type_free(&spaced);
    PMPI_Type_free(&dense);
    return result;
}

static void name_file(const cs_tune_case *tune_case, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "%s/%d", tune_case->directory, tune_case->file_number);
}

/* Each write makes a new file. The kernel caches one in pages as large as the writes that made it, so
 * overwriting would make a candidate's time depend on which one ran before. */
static void remove_file(const cs_tune_case *tune_case)
{
    char path[PATH_BYTES];
    int rank = 0;
    name_file(tune_case, path);
    PMPI_Comm_rank(tune_case->sides->comm, &rank);
    tune_case->sides->barrier(tune_case->sides->comm);
    if (rank == 0)
        unlink(path);
    tune_case->sides->barrier(tune_case->sides->comm);
}

typedef enum { READ, WRITE } way;

static void access_file(const cs_real_calls *mpi, const cs_bench_job *job, way how)
{
    const cs_tune_case *tune_case = job->pattern;
    const int count = (int)job->send.length;
    char path[PATH_BYTES];
    name_file(tune_case, path);
    MPI_File file = MPI_FILE_NULL;
    require(tune_case,
            mpi->File_open(job->comm, path, how == READ ? MPI_MODE_RDONLY : MPI_MODE_CREATE | MPI_MODE_RDWR,
                           MPI_INFO_NULL, &file));
    for (int index = 0; index < tune_case->accesses; index++) {
        require(tune_case, set_view(mpi, job, file, index));
        double *into = job->receive.buffer + (int64_t)index * count;
        MPI_Status status;
        require(tune_case, how == READ
                               ? mpi->File_read_all(file, into, count, MPI_DOUBLE, &status)
                               : mpi->File_write_all(file, job->send.buffer, count, MPI_DOUBLE, &status));
        int written = count;
        if (how != READ)
            PMPI_Get_count(&status, MPI_DOUBLE, &written);
        require(tune_case, written == count ? MPI_SUCCESS : MPI_ERR_IO);
    }
    require(tune_case, mpi->File_close(&file));
}

static void write_then_read(const cs_real_calls *writer, const cs_real_calls *reader, const cs_bench_job *job)
{
    const cs_tune_case *tune_case = job->pattern;
    remove_file(tune_case);
    access_file(writer, job, WRITE);
    tune_case->sides->barrier(job->comm);
    access_file(reader, job, READ);
}

static const cs_real_calls *library_of(const cs_bench_job *job)
{
    return &((const cs_tune_case *)job->pattern)->sides->calls[CS_LIBRARY];
}

static void call_write(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    access_file(mpi, job, WRITE);
}

/* It reads what the last check left. */
static void call_read(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    access_file(mpi, job, READ);
}

static void check_write(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    write_then_read(mpi, library_of(job), job);
}

static void check_read(const cs_real_calls *mpi, const cs_bench_job *job, int turn)
{
    (void)turn;
    write_then_read(library_of(job), mpi, job);
}

static void plan(cs_bench_job *job, int64_t size)
{
    job->send.length = size / (int64_t)sizeof(double);
    job->receive.length = job->send.length * ((const cs_tune_case *)job->pattern)->accesses;
}

void cs_tune_case_use_file(cs_tune_case *made, bool writes)
{
    made->accesses = made->pattern.piece_bytes ? 1 : (int)CS_LENGTH(usual_pieces);
    made->reset = writes ? remove_file : NULL;
    made->timed = (cs_workload){.plan = plan, .call = writes ? call_write : call_read};
    made->checked = (cs_workload){.plan = plan, .call = writes ? check_write : check_read};
    /* Each part of the job has a file, named after its lowest rank. */
    PMPI_Comm_rank(MPI_COMM_WORLD, &made->file_number);
    made->sides->allreduce(MPI_IN_PLACE, &made->file_number, 1, MPI_INT, MPI_MIN, made->sides->comm);
}
