#include "cli/bench/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"

static void unlink_files(const cs_bench_files *files)
{
    for (int side = 0; side < CS_SIDES; side++)
        unlink(files->paths[side]);
}

static void give_up(const cs_bench_job *job, const char *what, const char *why)
{
    cs_command_fail(
        "rank %d cannot %s a file in \"%s\": %s. --io-dir must name a directory with room, which all "
        "ranks share",
        job->rank, what, job->files.directory, why);
    unlink_files(&job->files);
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void cs_scratch_require(const cs_bench_job *job, const char *what, int code)
{
    if (code == MPI_SUCCESS)
        return;
    char why[MPI_MAX_ERROR_STRING];
    int length = 0;
    PMPI_Error_string(code, why, &length);
    give_up(job, what, why);
}

void cs_scratch_create(cs_bench_job *job, const cs_sides *sides, const char *directory)
{
    cs_bench_files *files = &job->files;
    files->sides = sides;
    files->directory = directory;
    for (int side = 0; side < CS_SIDES; side++) {
        char *path = files->paths[side];
        if (job->rank == 0) {
            snprintf(path, PATH_MAX, "%s/collshim-bench-XXXXXX", directory);
            files->descriptors[side] = mkstemp(path);
            if (files->descriptors[side] < 0)
                give_up(job, "create", strerror(errno));
        }
        sides->allreduce(MPI_IN_PLACE, path, PATH_MAX, MPI_BYTE, MPI_BOR, job->comm);
        if (job->rank != 0)
            files->descriptors[side] = open(path, O_RDWR);
        if (files->descriptors[side] < 0)
            give_up(job, "open", strerror(errno));
        sides->calls[side].Comm_dup(job->comm, &files->comms[side]);
    }
}

static void copy_share(const cs_bench_job *job, int side, bool storing)
{
    const cs_bench_files *files = &job->files;
    char *next = (char *)(storing ? job->send.buffer : job->receive.buffer);
    off_t offset = files->share_start * (off_t)sizeof(double);
    size_t left = (size_t)job->receive.length * sizeof(double);
    files->sides->barrier(job->comm);
    while (left > 0) {
        ssize_t moved = storing ? pwrite(files->descriptors[side], next, left, offset)
                                : pread(files->descriptors[side], next, left, offset);
        if (moved == 0)
            break;
        if (moved < 0)
            give_up(job, storing ? "fill" : "inspect", strerror(errno));
        next += moved;
        offset += moved;
        left -= (size_t)moved;
    }
    files->sides->barrier(job->comm);
}

void cs_scratch_store(const cs_bench_job *job, int side)
{
    copy_share(job, side, true);
}

void cs_scratch_load(const cs_bench_job *job, int side)
{
    copy_share(job, side, false);
}

void cs_scratch_remove(cs_bench_job *job)
{
    cs_bench_files *files = &job->files;
    for (int side = 0; side < CS_SIDES; side++) {
        close(files->descriptors[side]);
        files->sides->calls[side].Comm_free(&files->comms[side]);
    }
    files->sides->barrier(job->comm);
    if (job->rank == 0)
        unlink_files(files);
}
