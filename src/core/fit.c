#include "core/fit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/intercepted.h"
#include "base/number.h"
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

static library linked_at(const void *address)
{
    Dl_info place;
    struct link_map *file;
    if (!dladdr1(address, &place, (void **)&file, RTLD_DL_LINKMAP))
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

void cs_fit_require(const void *caller)
{
    const library own = linked_at(marker);
    library theirs = programs_library(own, caller);
    const char *path = path_of(*(void **)&theirs);
    /* Without memory the loader cannot tell which library is collshim's own. */
    if (!own || (theirs == own && has_same_calls(path)))
        return;
    char name[VERSION_BYTES] = "";
    ask_name(theirs, name);
    cs_output_start(CS_LOG_ALL, 0);
    cs_output_line(CS_LOG_FINDINGS,
                   "error: %s is built for " BUILT_FOR ", but this program uses %s (%s). Build collshim "
                   "with the program's MPI: ./configure CC=/path/to/mpicc",
                   path_of(marker), name, path);
    /* Neither library may run its exit handlers among the other's symbols. */
    fflush(NULL);
    _exit(EX_UNAVAILABLE);
}
