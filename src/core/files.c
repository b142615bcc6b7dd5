#include "core/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/real.h"
#include "core/requests.h"
#include "core/select.h"
#include "io/descriptor.h"
#include "io/hints.h"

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

static void start_file(cs_open_file *open, const char *path, int mode, MPI_Info info)
{
    cs_file *file = &open->file;
    file->mode = mode;
    file->descriptor = -1;
    file->position = -1;
    file->open_split = CS_KIND_COUNT;
    file->obstacles = mode & MPI_MODE_SEQUENTIAL ? CS_SEQUENTIAL_MODE : 0;
    if (cs_select_may_move(CS_TUNE_FILE_READ) || cs_select_may_move(CS_TUNE_FILE_WRITE))
        cs_descriptor_open(file, path);
    cs_hints_ask_library(&file->hints, open->handle);
    cs_hints_read(&file->hints, info);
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

void cs_files_add(MPI_File handle, MPI_Comm comm, const char *path, int mode, MPI_Info info)
{
    cs_communicator *parent = cs_registry_find(comm);
    if (!parent || parent->channel.broken || cs_team_is_inter(parent->channel.team))
        return;
    cs_communicator *communicator = cs_registry_add_file(parent, path ? path : "");
    cs_open_file *open = calloc(1, sizeof *open + (size_t)parent->channel.team->size * sizeof(cs_reach));
    int able = handle != MPI_FILE_NULL && communicator && open;
    cs_real.Allreduce(MPI_IN_PLACE, &able, 1, MPI_INT, MPI_LAND, comm);
    if (!able || !communicator || !open) {
        if (communicator)
            cs_registry_remove(communicator);
        cs_registry_sweep();
        free(open);
        return;
    }
    *open = (cs_open_file){.handle = handle,
                           .communicator = communicator,
                           .references = 1,
                           .file.reaches = (cs_reach *)(open + 1)};
    /* The program may free its communicator. A split, unlike a duplicate, runs none of its callbacks. */
    cs_real.Comm_split(comm, 0, 0, &open->file.comm);
    PMPI_Comm_set_errhandler(open->file.comm, MPI_ERRORS_ARE_FATAL);
    start_file(open, communicator->path, mode, info);
    pthread_mutex_lock(&lock);
    *link_to(handle) = open;
    pthread_mutex_unlock(&lock);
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

cs_open_file *cs_files_forget_position(MPI_File handle)
{
    cs_open_file *open = cs_files_find(handle);
    if (open)
        open->file.position = -1;
    return open;
}

void cs_files_remove(cs_open_file *open)
{
    pthread_mutex_lock(&lock);
    *link_to(open->handle) = open->next;
    pthread_mutex_unlock(&lock);
    cs_view_release(&open->file.view);
    cs_registry_remove(open->communicator);
    cs_registry_sweep();
    cs_real.Comm_free(&open->file.comm);
    release(open);
}

typedef struct {
    cs_watcher watcher;
    cs_open_file *open;
} open_request;

static void forget_request(cs_watcher *watcher)
{
    cs_open_file *open = ((open_request *)watcher)->open;
    open->file.open_requests--;
    release(open);
    free(watcher);
}

void cs_files_watch_request(cs_open_file *open, MPI_Request request)
{
    open_request *watched = request == MPI_REQUEST_NULL ? NULL : malloc(sizeof *watched);
    if (!watched)
        return;
    *watched = (open_request){{.request = request, .forget = forget_request}, open};
    open->references++;
    open->file.open_requests++;
    cs_requests_watch(&watched->watcher);
}

int cs_file_raise_errno(MPI_File handle, int error)
{
    const int error_class = error == ENOSPC ? MPI_ERR_NO_SPACE : error == EDQUOT ? MPI_ERR_QUOTA : MPI_ERR_IO;
    PMPI_File_call_errhandler(handle, error_class);
    return error_class;
}
