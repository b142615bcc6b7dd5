#include "core/abi_check.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/number.h"
#include "base/real.h"
#include "trace/output.h"

#ifdef OPEN_MPI
#define BUILT_FOR                                                                              \
    "Open MPI " CS_SYMBOL(OMPI_MAJOR_VERSION) "." CS_SYMBOL(OMPI_MINOR_VERSION) "." CS_SYMBOL( \
        OMPI_RELEASE_VERSION)
#elif defined(MPICH_VERSION)
#define BUILT_FOR "MPICH " MPICH_VERSION
#else
#define BUILT_FOR "another MPI"
#endif

/* MPICH's MPI_MAX_LIBRARY_VERSION_STRING. Open MPI's is 256, but it may be MPICH that fills the buffer. */
enum { VERSION_BYTES = 8192 };

/* A library is known by the address of this function, which it answers at any time. */
typedef __typeof__(PMPI_Get_library_version) *library;
static const char marker[] = "PMPI_Get_library_version";

static library find_in(void *handle)
{
    library found;
    *(void **)&found = dlsym(handle, marker);
    return found;
}

/* The MPI library that a loaded file is, or needs; else NULL. */
static library linked_to(const char *path)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    const library found = find_in(handle);
    dlclose(handle);
    return found;
}

static struct link_map *file_at(const void *address)
{
    Dl_info place;
    struct link_map *file;
    return dladdr1(address, &place, (void **)&file, RTLD_DL_LINKMAP) ? file : NULL;
}

static library linked_at(const void *address)
{
    const struct link_map *file = file_at(address);
    if (!file)
        return NULL;
    return *file->l_name ? linked_to(file->l_name) : find_in(RTLD_NEXT);
}

static library other_than(library own)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    struct link_map *file = NULL;
    dlinfo(program, RTLD_DI_LINKMAP, &file);
    library found = NULL;
    for (; file && (!found || found == own); file = file->l_next)
        found = *file->l_name ? linked_to(file->l_name) : NULL;
    dlclose(program);
    return found ? found : own;
}

/* Calls go to the first library in the search order, but Python and Fortran bindings load theirs after
 * collshim's. A second library that the caller is known not to use does no harm. */
static library programs_library(library own, const void *caller)
{
    const library first = find_in(RTLD_NEXT);
    if (first != own)
        return first;
    const library callers = linked_at(caller);
    return callers ? callers : other_than(own);
}

static const char *path_of(const void *address)
{
    Dl_info place;
    return dladdr(address, &place) ? place.dli_fname : "?";
}

/* Releases share a file name while they differ in these, and a call that collshim missed on one rank would
 * leave the others waiting. */
static bool has_same_calls(const char *path)
{
    static const struct {
        const char *name;
        bool is_known;
    } families[] = {{"PMPI_Bcast_c", CS_IF_LARGE_COUNTS(true ||) false},
                    {"PMPI_Session_init", CS_IF_SESSIONS(true ||) false}};
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return true;
    bool same = true;
    for (size_t i = 0; i < CS_LENGTH(families); i++)
        same &= (dlsym(handle, families[i].name) != NULL) == families[i].is_known;
    dlclose(handle);
    return same;
}

/* "MPICH Version: 4.0.2" or "Open MPI v4.1.4": the text up to its first comma or line, with single spaces. */
static void ask_name(library asked, char text[VERSION_BYTES])
{
    int length = 0;
    asked(text, &length);
    char *end = text;
    for (const char *next = text; *next && *next != ',' && *next != '\n'; next++)
        if (*next != ' ' && *next != '\t')
            *end++ = *next;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
}

static _Noreturn void refuse(const char *name, const char *path)
{
    cs_output_start(CS_LOG_ALL, 0);
    cs_output_line(CS_LOG_FINDINGS,
                   "error: %s is built for " BUILT_FOR ", but this program uses %s (%s). Build collshim "
                   "with the program's MPI: ./configure CC=/path/to/mpicc",
                   path_of(marker), name, path);
    /* Neither library may run its exit handlers among the other's symbols. */
    fflush(NULL);
    _exit(EX_UNAVAILABLE);
}

void cs_abi_require(const void *caller)
{
    const library own = linked_at(marker);
    library theirs = programs_library(own, caller);
    const char *path = path_of(*(void **)&theirs);
    /* Without memory the loader cannot tell which library is collshim's own. */
    if (!own || (theirs == own && has_same_calls(path)))
        return;
    char name[VERSION_BYTES] = "";
    ask_name(theirs, name);
    refuse(name, path);
}

static bool is_cut_off(void)
{
    const char *by_open_mpi = getenv("OMPI_COMM_WORLD_SIZE"),
               *launched = by_open_mpi ? by_open_mpi : getenv("PMI_SIZE");
    int size;
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return size == 1 && launched && strtol(launched, NULL, 10) > 1;
}

/* The first file of that name in the directories where the loader looks on behalf of `user`. */
static bool search_for(const char *name, struct link_map *user, char path[PATH_MAX], struct stat *status)
{
    Dl_serinfo sizes;
    Dl_serinfo *list = dlinfo(user, RTLD_DI_SERINFOSIZE, &sizes) == 0 ? malloc(sizes.dls_size) : NULL;
    if (!list)
        return false;
    dlinfo(user, RTLD_DI_SERINFOSIZE, list);
    dlinfo(user, RTLD_DI_SERINFO, list);
    bool found = false;
    for (const Dl_serpath *place = list->dls_serpath; !found && place < list->dls_serpath + list->dls_cnt;
         place++) {
        snprintf(path, PATH_MAX, "%s/%s", place->dls_name, name);
        found = stat(path, status) == 0;
    }
    free(list);
    return found;
}

/* Either sign alone is harmless: a copy of the library may serve as well, and a rank may start a job of one.
 */
void cs_abi_require_whole_job(const void *caller)
{
    struct link_map *user = is_cut_off() ? file_at(caller) : NULL;
    if (!user)
        return;
    library in_use = find_in(RTLD_NEXT);
    const char *loaded = path_of(*(void **)&in_use);
    char wanted[PATH_MAX];
    struct stat ours, theirs;
    if (stat(loaded, &ours) != 0 || !search_for(basename(loaded), user, wanted, &theirs) ||
        (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino))
        return;
    cs_real.Finalize();
    refuse("another library of the same file name", wanted);
}
