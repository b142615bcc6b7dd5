#include "trace/symbol.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "trace/cxx_name.h"
#include "trace/debug_info.h"
#include "trace/libdw.h"

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

static demangler *_Atomic demangle;

static json_t *frame_text(const cs_frame *frame)
{
    const cs_short_name function = cs_shorten_name(frame->function ? frame->function : "");
    if (frame->file && frame->function)
        return cs_text_jsonf("%s:%d in %s", basename(frame->file), frame->line, function.text);
    if (frame->file)
        return cs_text_jsonf("%s:%d", basename(frame->file), frame->line);
    if (frame->function)
        return cs_text_jsonf("%s+0x%" PRIx64 " (%s)", function.text, frame->in_function, frame->library);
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

/* Looks at every unit, since clang writes no .debug_aranges, on which dwfl_module_addrdie relies. */
static Dwarf_Die *unit_at(Dwfl_Module *symbols, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = cs_libdw.dwfl_module_nextcu(symbols, NULL, bias);
    while (unit && cs_libdw.dwarf_haspc(unit, address - *bias) <= 0)
        unit = cs_libdw.dwfl_module_nextcu(symbols, unit, bias);
    return unit;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return cs_libdw.dwarf_formstring(cs_libdw.dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    cs_libdw.dwarf_formudata(cs_libdw.dwarf_attr(entry, name, &attribute), &value);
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
    if (depth == MAX_NESTING || cs_libdw.dwarf_child(parent, &entry) != 0)
        return false;
    do {
        int tag = cs_libdw.dwarf_tag(&entry);
        bool within = find_scopes(&entry, address, depth + 1, found);
        bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                     cs_libdw.dwarf_haspc(&entry, address) > 0;
        if (holds && found->count < MAX_SCOPES)
            found->functions[found->count++] = entry;
        if (within || holds)
            return true;
    } while (cs_libdw.dwarf_siblingof(&entry, &entry) == 0);
    return false;
}

/* `frame` comes with what the symbol table knows. */
static void append_from_unit(json_t *frames, cs_frame frame, Dwarf_Die *unit, Dwarf_Addr address)
{
    const char *directory = text_attribute(unit, DW_AT_comp_dir);
    const char *symbol = frame.function;
    Dwarf_Line *line = cs_libdw.dwarf_getsrc_die(unit, address);
    if (line && cs_libdw.dwarf_lineno(line, &frame.line) == 0)
        frame.file = cs_libdw.dwarf_linesrc(line, NULL, NULL);
    Dwarf_Files *files = NULL;
    cs_libdw.dwarf_getsrcfiles(unit, &files, NULL);
    scopes found = {.count = 0};
    if (!find_scopes(unit, address, 0, &found))
        append(frames, frame, symbol, directory);
    for (int i = 0; i < found.count; i++) {
        Dwarf_Die *function = &found.functions[i];
        const char *name = text_attribute(function, DW_AT_name);
        const char *linkage_name = text_attribute(function, DW_AT_linkage_name);
        bool inlined = cs_libdw.dwarf_tag(function) == DW_TAG_inlined_subroutine;
        frame.function = name ? name : symbol;
        append(frames, frame, linkage_name || inlined ? linkage_name : symbol, directory);
        frame.file = cs_libdw.dwarf_filesrc(files, number_attribute(function, DW_AT_call_file), NULL, NULL);
        frame.line = (int)number_attribute(function, DW_AT_call_line);
    }
}

/* Empty where there are no symbols. */
static json_t *look_up(Dwfl_Module *symbols, cs_frame frame)
{
    json_t *frames = json_array();
    Dwarf_Addr bias = 0;
    if (!symbols || !cs_libdw.dwfl_module_getelf(symbols, &bias))
        return frames;
    /* The return address may belong to the next line, or the next function. */
    const Dwarf_Addr call = frame.offset + bias - 1;
    uint64_t into = 0;
    frame.function = cs_function_at(cs_debug_info_functions(symbols), symbols, call, &into);
    frame.in_function = into + 1;
    Dwarf_Die *unit = unit_at(symbols, call, &bias);
    if (unit)
        append_from_unit(frames, frame, unit, call - bias);
    else
        append(frames, frame, frame.function, NULL);
    return frames;
}

/* A copy of the frames that are kept under `key`, after keeping `frames` there unless that is NULL. */
static json_t *kept(const char *key, json_t *frames)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static json_t *all;
    pthread_mutex_lock(&lock);
    if (frames && (all || (all = json_object())))
        json_object_set(all, key, frames);
    json_t *copy = json_deep_copy(frames ? frames : json_object_get(all, key));
    pthread_mutex_unlock(&lock);
    return copy;
}

/* Names are kept, since opening a module again is slow, and its file may be gone. */
json_t *cs_symbol_frames(const cs_module *module, uint64_t offset)
{
    char key[40];
    snprintf(key, sizeof key, "%" PRIx64 " %" PRIx64, module->hash, offset);
    json_t *frames = kept(key, NULL);
    if (frames)
        return frames;
    const cs_frame bare = {.library = module->name, .offset = offset};
    cs_debug_batch batch;
    cs_debug_batch_begin(&batch);
    json_t *found = look_up(cs_debug_info_enter(module), bare);
    cs_debug_info_leave();
    cs_debug_batch_end(&batch);
    frames = json_array_size(found) > 0 ? kept(key, found) : json_pack("[o]", cs_frame_json(&bare));
    json_decref(found);
    return frames;
}

static bool is_skipped(const json_t *frame)
{
    const char *function = cs_text_at(frame, "function"), *file = cs_text_at(frame, "file");
    return (*function && (cs_is_skipped_code(function, NULL) ||
                          cs_is_skipped_code(cs_shorten_name(function).text, NULL))) ||
           (*file && cs_is_skipped_code(basename(file), file));
}

json_t *cs_symbol_frames_unskipped(const cs_module *module, uint64_t offset)
{
    json_t *frames = cs_symbol_frames(module, offset), *others = json_array(), *frame;
    size_t index;
    json_array_foreach (frames, index, frame)
        if (!is_skipped(frame))
            json_array_append(others, frame);
    const bool has_others = json_array_size(others) > 0;
    json_decref(has_others ? frames : others);
    return has_others ? others : frames;
}

bool cs_symbol_is_skipped(const cs_module *module, uint64_t offset)
{
    if (!cs_skips_code())
        return false;
    json_t *frames = cs_symbol_frames_unskipped(module, offset);
    const bool skips = is_skipped(json_array_get(frames, 0));
    json_decref(frames);
    return skips;
}
