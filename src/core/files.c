#include "core/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/requests.h"
#include "io/lock.h"

enum { BUCKETS = 251 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_open_file *buckets[BUCKETS];

static cs_open_file **link_to(MPI_File handle)
{
    cs_open_file **link = &buckets[(uintptr_t)handle % BUCKETS];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void release(cs_open_file *open)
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

cs_open_file *cs_files_new(cs_communicator *parent, const char *path, MPI_File handle, int mode)
{
    cs_communicator *communicator = cs_registry_add_file(parent, path);
    if (!communicator)
        return NULL;
    const size_t bytes = sizeof(cs_open_file) + (size_t)parent->channel.team->size * sizeof(cs_reach);
    cs_open_file *open = handle == MPI_FILE_NULL ? NULL : calloc(1, bytes);
    if (!open) {
        cs_registry_remove(communicator);
        cs_registry_sweep();
        return NULL;
    }
    *open = (cs_open_file){.handle = handle,
                           .communicator = communicator,
                           .position = CS_POSITION_UNKNOWN,
                           .references = 1,
                           .file.reaches = (cs_reach *)(open + 1)};
    start_file(&open->file, mode);
    return open;
}

void cs_files_add(cs_open_file *open)
{
    pthread_mutex_lock(&lock);
    *link_to(open->handle) = open;
    pthread_mutex_unlock(&lock);
}

void cs_files_discard(cs_open_file *open)
{
    cs_view_release(&open->file.view);
    cs_registry_remove(open->communicator);
    cs_registry_sweep();
    release(open);
}

cs_open_file *cs_files_find(MPI_File handle)
{
    if (!cs_registry_running())
        return NULL;
    pthread_mutex_lock(&lock);
    cs_open_file *open = *link_to(handle);
    pthread_mutex_unlock(&lock);
    return open;
}

void cs_files_remove(cs_open_file *open)
{
    pthread_mutex_lock(&lock);
    *link_to(open->handle) = open->next;
    pthread_mutex_unlock(&lock);
    cs_files_discard(open);
}

typedef struct {
    cs_watcher watcher;
    cs_open_file *open;
} open_request;

static void forget_request(cs_watcher *watcher)
{
    cs_open_file *open = ((open_request *)watcher)->open;
    open->file.open_requests--;
    cs_lock_end_request(&open->file);
    release(open);
    free(watcher);
}

cs_open_file *cs_files_begin_request(cs_open_file *open)
{
    if (open)
        cs_lock_begin_request(&open->file);
    return open;
}

int cs_files_watch_request(cs_open_file *open, int result, const MPI_Request *request)
{
    if (!open)
        return result;
    const bool has_started = result == MPI_SUCCESS && *request != MPI_REQUEST_NULL;
    open_request *watched = has_started ? malloc(sizeof *watched) : NULL;
    if (!watched) {
        cs_lock_end_request(&open->file);
        return result;
    }
    *watched = (open_request){{.request = *request, .forget = forget_request}, open};
    open->references++;
    open->file.open_requests++;
    cs_requests_watch(&watched->watcher);
    return result;
}

int cs_file_raise_errno(MPI_File handle, int error)
{
    const int error_class = error == ENOSPC ? MPI_ERR_NO_SPACE : error == EDQUOT ? MPI_ERR_QUOTA : MPI_ERR_IO;
    PMPI_File_call_errhandler(handle, error_class);
    return error_class;
}
