/* Whole stacks, for findings. */
#include <string.h>

#include "trace/backtrace.h"
#include "trace/debug_info.h"
#include "trace/python.h"
#include "trace/site.h"
#include "trace/symbol.h"

static void append_python(json_t *stack, const cs_python_frame *frame)
{
    for (int depth = 0; frame && depth < CS_MAX_FRAMES; frame = cs_python_caller(frame), depth++) {
        cs_place place;
        cs_owner owner = CS_OWNER_PROGRAM;
        json_t *described = cs_python_describe(frame, &place, &owner);
        if (owner != CS_OWNER_MPI)
            json_array_append(stack, described);
        json_decref(described);
    }
}

static bool ends_in_main(const json_t *stack)
{
    const json_t *last = json_array_get(stack, json_array_size(stack) - 1);
    const char *function = json_string_value(json_object_get(last, "function"));
    return function && strcmp(function, "main") == 0;
}

/* Python's frames take the place of the interpreter's and of all beyond them. */
json_t *cs_stack_json(void)
{
    cs_symbols_find_demangler();
    json_t *stack = json_array();
    const cs_python_frame *python = cs_python_top();
    void *addresses[CS_MAX_FRAMES];
    int count = cs_backtrace(addresses, CS_MAX_FRAMES);
    int first = 0;
    while (first < count && addresses[first] != __builtin_return_address(0))
        first++;
    cs_debug_batch batch;
    cs_debug_batch_begin(&batch);
    for (int i = first; i < count && !ends_in_main(stack); i++) {
        uint64_t offset = 0;
        cs_module *module = cs_module_at(addresses[i], &offset);
        if (!module || cs_module_owner(module) == CS_OWNER_MPI)
            continue;
        if (python && cs_python_is_interpreter(module))
            break;
        json_t *frames = cs_symbol_frames(module, offset);
        json_array_extend(stack, frames);
        json_decref(frames);
    }
    cs_debug_batch_end(&batch);
    append_python(stack, python);
    return stack;
}
