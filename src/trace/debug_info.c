#include "trace/debug_info.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "base/address_space.h"
#include "base/dependency.h"
#include "base/number.h"
#include "trace/libdw.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cs_debug_batch *current;

/* libdw ends the process where an allocation fails. It needs a few times the size of a compressed file. */
static bool fits_in_address_space(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && cs_address_space_left() > 4 * status->st_size + 4 * (int64_t)CS_MIB;
}

static bool is_same_build(Dwfl_Module *symbols, int file)
{
    const unsigned char *wanted = NULL;
    const void *found = NULL;
    GElf_Addr unused = 0;
    int length = cs_libdw.dwfl_module_build_id(symbols, &wanted, &unused);
    Elf *elf = cs_libdw.elf_begin(file, ELF_C_READ, NULL);
    bool same = elf && length > 0 && cs_libdw.dwelf_elf_gnu_build_id(elf, &found) == length &&
                memcmp(wanted, found, (size_t)length) == 0;
    cs_libdw.elf_end(elf);
    return same;
}

/* The file that `objcopy --add-gnu-debuglink` named, in the places where gdb looks. */
static int open_debug_link(Dwfl_Module *symbols, const char *path, const char *link)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    for (size_t i = 0; i < CS_LENGTH(places); i++) {
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s%.*s%s%s", places[i][0], (int)(basename(path) - path), path,
                 places[i][1], link);
        struct stat status;
        cs_fd file = {0};
        if (fits_in_address_space(candidate, &status) && cs_fd_open(&file, candidate, O_RDONLY, 0) &&
            is_same_build(symbols, file.number))
            return file.number;
        cs_fd_close(&file);
    }
    return -1;
}

/* In place of dwfl_standard_find_debuginfo, which goes on to ask the servers in DEBUGINFOD_URLS. */
static int find_debug_file(Dwfl_Module *symbols, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    const cs_debug_info *info = *data;
    int file = cs_libdw.dwfl_build_id_find_debuginfo(symbols, data, name, base, path, link, checksum, found);
    if (file >= 0) {
        fcntl(file, F_SETFD, FD_CLOEXEC);
        return file;
    }
    return link ? open_debug_link(symbols, info->module->path, link) : -1;
}

static int hand_over_elf(Dwfl_Module *symbols, void **data, const char *name, Dwarf_Addr base, char **path,
                         Elf **elf)
{
    (void)symbols, (void)name, (void)base, (void)path;
    cs_debug_info *info = *data;
    *elf = info->elf;
    info->elf = NULL;
    return -1;
}

/* A library that can be unloaded is read, not mapped: it may be overwritten at any moment, and a mapping
 * would then raise SIGBUS. */
static bool open_elf(cs_debug_info *info)
{
    const cs_module *module = info->module;
    /* The program's path may by now name a newer build. */
    const char *path = *module->loaded_as ? module->path : "/proc/self/exe";
    struct stat status;
    if (!cs_fd_open(&info->file, path, O_RDONLY, 0) || !fits_in_address_space(path, &status))
        return false;
    info->elf = cs_libdw.elf_begin(info->file.number,
                                   module->is_permanent ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
    const void *id = NULL;
    const ssize_t length = info->elf ? cs_libdw.dwelf_elf_gnu_build_id(info->elf, &id) : -1;
    return length >= 0 && cs_module_is_build(module, id, (size_t)length, &status);
}

static void open_info(cs_debug_info *info, const cs_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = hand_over_elf, .find_debuginfo = find_debug_file};
    *info = (cs_debug_info){.module = module};
    if (!open_elf(info) || !(info->dwfl = cs_libdw.dwfl_begin(&callbacks)))
        return;
    Dwfl_Module *symbols = cs_libdw.dwfl_report_module(info->dwfl, module->name, 0, INT64_MAX);
    cs_libdw.dwfl_report_end(info->dwfl, NULL, NULL);
    void **data = NULL;
    if (cs_libdw.dwfl_module_info(symbols, &data, NULL, NULL, NULL, NULL, NULL, NULL)) {
        *data = info;
        info->symbols = symbols;
    }
}

static void close_info(cs_debug_info *info)
{
    free(info->functions.ranges);
    cs_libdw.dwfl_end(info->dwfl);
    cs_libdw.elf_end(info->elf);
    cs_fd_close(&info->file);
}

void cs_debug_batch_begin(cs_debug_batch *batch)
{
    *batch = (cs_debug_batch){.opened = 0};
    if (!current)
        current = batch;
}

void cs_debug_batch_end(cs_debug_batch *batch)
{
    if (current == batch)
        current = NULL;
    if (batch->opened == 0)
        return;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < CS_LENGTH(batch->recent); i++)
        close_info(&batch->recent[i]);
    pthread_mutex_unlock(&lock);
}

/* libdw opens debug files by itself, at the first look-up that needs them. */
Dwfl_Module *cs_debug_info_enter(const cs_module *module)
{
    pthread_mutex_lock(&lock);
    cs_fd_reserve_standard();
    if (!cs_libdw.is_loaded)
        return NULL;
    cs_dependencies_prepare_thread();
    for (size_t i = 0; i < CS_LENGTH(current->recent); i++)
        if (current->recent[i].module == module)
            return current->recent[i].symbols;
    cs_debug_info *oldest = &current->recent[current->opened++ % CS_LENGTH(current->recent)];
    close_info(oldest);
    open_info(oldest, module);
    return oldest->symbols;
}

Dwfl_Module *cs_debug_info_enter_lasting(const cs_module *module, bool *stays_open)
{
    static cs_debug_info lasting[4];
    pthread_mutex_lock(&lock);
    cs_debug_info *info = lasting;
    while (info < lasting + CS_LENGTH(lasting) && info->module && info->module != module)
        info++;
    *stays_open = info < lasting + CS_LENGTH(lasting) && module->is_permanent && cs_libdw.is_loaded;
    if (!*stays_open) {
        pthread_mutex_unlock(&lock);
        return cs_debug_info_enter(module);
    }
    cs_fd_reserve_standard();
    cs_dependencies_prepare_thread();
    if (!info->module)
        open_info(info, module);
    return info->symbols;
}

cs_functions *cs_debug_info_functions(Dwfl_Module *symbols)
{
    void **data = NULL;
    cs_libdw.dwfl_module_info(symbols, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    return &((cs_debug_info *)*data)->functions;
}

void cs_debug_info_leave(void)
{
    cs_fd_release_standard();
    pthread_mutex_unlock(&lock);
}
