#include "trace/symbol.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

static demangler *_Atomic demangle;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* libdw is not thread-safe */

static json_t *frame_text(const cs_frame *frame)
{
    if (frame->file && frame->function)
        return cs_text_jsonf("%s:%d in %s", basename(frame->file), frame->line, frame->function);
    if (frame->file)
        return cs_text_jsonf("%s:%d", basename(frame->file), frame->line);
    if (frame->function)
        return cs_text_jsonf("%s+0x%" PRIx64 " (%s)", frame->function, frame->in_function, frame->library);
    return cs_text_jsonf("%s+0x%" PRIx64, frame->library, frame->offset);
}

json_t *cs_frame_json(const cs_frame *frame)
{
    return json_pack("{so so sI so* so* so*}", "text", frame_text(frame), "library",
                     cs_text_json(frame->library), "offset", (json_int_t)frame->offset, "function",
                     frame->function ? cs_text_json(frame->function) : NULL, "file",
                     frame->file ? cs_text_json(frame->file) : NULL, "line",
                     frame->file ? json_integer(frame->line) : NULL);
}

static bool is_same_build(Dwfl_Module *symbols, int file)
{
    const unsigned char *wanted = NULL;
    const void *found = NULL;
    GElf_Addr unused = 0;
    int length = dwfl_module_build_id(symbols, &wanted, &unused);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    bool same = elf && length > 0 && dwelf_elf_gnu_build_id(elf, &found) == length &&
                memcmp(wanted, found, (size_t)length) == 0;
    elf_end(elf);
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
        int file = open(candidate, O_RDONLY | O_CLOEXEC);
        if (file >= 0 && is_same_build(symbols, file))
            return file;
        if (file >= 0)
            close(file);
    }
    return -1;
}

/* In place of dwfl_standard_find_debuginfo, which goes on to ask the servers in DEBUGINFOD_URLS. */
static int find_debug_file(Dwfl_Module *symbols, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    int file = dwfl_build_id_find_debuginfo(symbols, data, name, base, path, link, checksum, found);
    if (file >= 0) {
        fcntl(file, F_SETFD, FD_CLOEXEC);
        return file;
    }
    return path && link ? open_debug_link(symbols, path, link) : -1;
}

/* Each module has a session of its own, at the addresses that its file gives. */
static Dwfl_Module *symbols_of(cs_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    if (module->session)
        return module->symbols;
    module->session = dwfl_begin(&callbacks);
    if (!module->session)
        return NULL;
    /* The program's path may by now name a newer build. */
    int file = open(*module->loaded_as ? module->path : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    module->symbols = dwfl_report_elf(module->session, module->name, module->path, file, 0, true);
    if (!module->symbols)
        close(file);
    dwfl_report_end(module->session, NULL, NULL);
    return module->symbols;
}

/* Looks at every unit, since clang writes no .debug_aranges, on which dwfl_module_addrdie relies. */
static Dwarf_Die *unit_at(Dwfl_Module *symbols, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_nextcu(symbols, NULL, bias);
    while (unit && dwarf_haspc(unit, address - *bias) <= 0)
        unit = dwfl_module_nextcu(symbols, unit, bias);
    return unit;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
    return value;
}

/* A process with C++ code has the demangler loaded, if perhaps not globally. The handle is kept. */
void cs_symbols_find_demangler(void)
{
    if (demangle)
        return;
    void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    demangler *found = NULL;
    *(void **)&found = dlsym(runtime ? runtime : RTLD_DEFAULT, "__cxa_demangle");
    if (found)
        demangle = found;
    else
        dlerror(); /* the program must not find this failure there */
}

/* A C++ name in full, which the caller frees, or NULL. */
static char *demangled(const char *name)
{
    int status = 0;
    return demangle && name && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, &status) : NULL;
}

static void append(json_t *frames, cs_frame frame, const char *linkage_name, const char *directory)
{
    char path[PATH_MAX];
    if (frame.file && *frame.file != '/' && directory && *directory == '/') {
        snprintf(path, sizeof path, "%s/%s", directory, frame.file);
        frame.file = path;
    }
    char *plain = demangled(linkage_name);
    if (plain)
        frame.function = plain;
    json_array_append_new(frames, cs_frame_json(&frame));
    free(plain);
}

enum { MAX_SCOPES = 64, MAX_NESTING = 256 };

typedef struct {
    Dwarf_Die functions[MAX_SCOPES]; /* innermost first */
    int count;
} scopes;

/* Collects the functions under `parent` that hold the address. Entries that do not hold it are searched too:
 * namespaces and Fortran modules have no addresses, and a contained procedure lies outside its host's. */
static bool find_scopes(Dwarf_Die *parent, Dwarf_Addr address, int depth, scopes *found)
{
    Dwarf_Die entry;
    if (depth == MAX_NESTING || dwarf_child(parent, &entry) != 0)
        return false;
    do {
        int tag = dwarf_tag(&entry);
        bool within = find_scopes(&entry, address, depth + 1, found);
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     dwarf_haspc(&entry, address) > 0;
        if (holds && found->count < MAX_SCOPES)
            found->functions[found->count++] = entry;
        if (within || holds)
            return true;
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return false;
}

/* `frame` comes with what the symbol table knows. */
static void append_from_unit(json_t *frames, cs_frame frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    const char *directory = text_attribute(unit, DW_AT_comp_dir);
    const char *symbol = frame.function;
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    if (line && dwarf_lineno(line, &frame.line) == 0)
        frame.file = dwarf_linesrc(line, NULL, NULL);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    scopes found = {.count = 0};
    if (!find_scopes(unit, address, 0, &found))
        append(frames, frame, symbol, directory);
    for (int i = 0; i < found.count; i++) {
        Dwarf_Die *function = &found.functions[i];
        const char *name = text_attribute(function, DW_AT_name);
        const char *linkage_name = text_attribute(function, DW_AT_linkage_name);
        bool inlined = dwarf_tag(function) == DW_TAG_inlined_subroutine;
        frame.function = name ? name : symbol;
        append(frames, frame, linkage_name || inlined ? linkage_name : symbol, directory);
        frame.file = dwarf_filesrc(files, number_attribute(function, DW_AT_call_file), NULL, NULL);
        frame.line = (int)number_attribute(function, DW_AT_call_line);
    }
}

json_t *cs_symbol_frames(cs_module *module, uint64_t offset)
{
    json_t *frames = json_array();
    cs_frame frame = {.library = module->name, .offset = offset};
    Dwarf_Addr call = offset - 1; /* the return address may belong to the next line, or the next function */
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = NULL;
    pthread_mutex_lock(&lock);
    Dwfl_Module *symbols = symbols_of(module);
    if (symbols) {
        GElf_Sym symbol;
        GElf_Off into = 0;
        frame.function = dwfl_module_addrinfo(symbols, call, &into, &symbol, NULL, NULL, NULL);
        frame.in_function = into + 1;
        unit = unit_at(symbols, call, &bias);
    }
    if (unit)
        append_from_unit(frames, frame, unit, call - bias);
    else
        append(frames, frame, frame.function, NULL);
    pthread_mutex_unlock(&lock);
    return frames;
}
