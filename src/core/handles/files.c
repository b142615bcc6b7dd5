#include "core/handles/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"
#include "check/rules/write_log.h"
#include "core/handles/requests.h"
#include "io/lock.h"
#include "io/posix.h"
#include "transport/shm/board.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_map by_handle;

void cs_files_retain(cs_open_file *open)
{
    open->references++;
}

void cs_files_release(cs_open_file *open)
{
    if (--open->references == 0)
        free(open);
}

static void start_file(cs_file *file, int mode)
{
    file->mode = mode;
    file->descriptor = -1;
    file->open_split = CS_KIND_COUNT;
    file->obstacles = mode & MPI_MODE_SEQUENTIAL ? CS_SEQUENTIAL_MODE : 0;
    const cs_type *byte = NULL;
    cs_type_find(MPI_BYTE, &byte);
    file->view = (cs_view){0,
                           byte,
                           byte,
                           "MPI_BYTE",
                           .native = true,
                           .ascends = true,
                           .tiles_ascend = true,
                           .same_everywhere = true};
    cs_view_retain(&file->view);
}

static bool enter(cs_open_file *open)
{
    pthread_mutex_lock(&lock);
    const bool is_added = cs_map_add(&by_handle, &open->entry, (uintptr_t)open->handle);
    pthread_mutex_unlock(&lock);
    return is_added;
}

static cs_open_file *new_entry(cs_communicator *communicator, MPI_File handle, int mode)
{
    cs_open_file *open = malloc(sizeof *open);
    if (!open)
        return NULL;
    *open = (cs_open_file){
        .handle = handle,
        .communicator = communicator,
        .position = CS_POSITION_UNKNOWN,
        .task_channel = {.id = cs_mix(communicator->channel.id, 0), .team = communicator->channel.team},
        .references = 1};
    if (!enter(open)) {
        free(open);
        return NULL;
    }
    start_file(&open->file, mode);
    return open;
}

cs_open_file *cs_files_add(cs_communicator *parent, const char *path, MPI_File handle, int mode)
{
    cs_communicator *communicator = cs_registry_add_file(parent, path);
    if (!communicator)
        return NULL;
    cs_open_file *open = handle == MPI_FILE_NULL ? NULL : new_entry(communicator, handle, mode);
    if (!open) {
        cs_registry_remove(communicator);
        cs_registry_sweep();
    }
    return open;
}

cs_open_file *cs_files_find(MPI_File handle)
{
    if (!cs_registry_running())
        return NULL;
    cs_lock_if_threaded(&lock);
    cs_open_file *open = cs_map_find(&by_handle, (uintptr_t)handle);
    cs_unlock_if_threaded(&lock);
    return open;
}

void cs_files_keep_names(void)
{
    for (const cs_open_file *open = cs_map_first(&by_handle); open; open = cs_map_next(&open->entry))
        cs_registry_retain(open->communicator);
}

const char *cs_files_late_name(MPI_File handle)
{
    const cs_open_file *open = cs_map_find(&by_handle, (uintptr_t)handle);
    return open ? open->communicator->path : "a file";
}

void cs_files_remove(cs_open_file *open)
{
    pthread_mutex_lock(&lock);
    cs_map_remove(&by_handle, &open->entry);
    pthread_mutex_unlock(&lock);
    cs_posix_detach(&open->file);
    cs_view_release(&open->file.view);
    cs_write_log_clear(&open->file);
    cs_channel_detach(&open->task_channel);
    cs_registry_remove(open->communicator);
    cs_registry_sweep();
    cs_files_release(open);
}

typedef struct {
    cs_watcher watcher;
    cs_open_file *open;
    bool may_sieve;
} open_request;

static void forget_request(cs_watcher *watcher)
{
    cs_open_file *open = ((open_request *)watcher)->open;
    open->file.open_requests--;
    cs_lock_end_request(&open->file);
    if (((open_request *)watcher)->may_sieve)
        cs_board_end_access();
    cs_files_release(open);
    free(watcher);
}

cs_open_file *cs_files_begin_request(cs_open_file *open)
{
    if (open)
        cs_lock_begin_request(&open->file);
    return open;
}

static int watch_request(cs_open_file *open, int result, const MPI_Request *request, bool may_sieve)
{
    if (!open)
        return result;
    const bool has_started = result == MPI_SUCCESS && *request != MPI_REQUEST_NULL;
    open_request *watched = has_started ? malloc(sizeof *watched) : NULL;
    if (!watched) {
        cs_lock_end_request(&open->file);
        return result;
    }
    *watched =
        (open_request){{.request = *request, .forget = forget_request, .is_of_file = true}, open, may_sieve};
    if (may_sieve)
        cs_board_begin_access();
    cs_files_retain(open);
    open->file.open_requests++;
    cs_requests_watch(&watched->watcher);
    return result;
}

int cs_files_watch_request(cs_open_file *open, int result, const MPI_Request *request)
{
    return watch_request(open, result, request, false);
}

int cs_files_watch_collective_write(cs_open_file *open, int result, const MPI_Request *request)
{
    return watch_request(open, result, request, true);
}

int cs_file_raise_errno(MPI_File handle, int error)
{
    const int error_class = error == ENOSPC ? MPI_ERR_NO_SPACE : error == EDQUOT ? MPI_ERR_QUOTA : MPI_ERR_IO;
    PMPI_File_call_errhandler(handle, error_class);
    return error_class;
}
