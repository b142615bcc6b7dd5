#include "check/memory/dwarf_statics.h"

#include <string.h>

#include "check/memory/dwarf_types.h"
#include "check/memory/location.h"
#include "datatype/arena.h"

enum { MAX_NESTING = 128 };

typedef struct {
    cs_statics *statics;
    int64_t capacity;
    cs_language language;
    int64_t shift; /* from DWARF's addresses to offsets */
} reading;

static void add_static(reading *how, cs_static made)
{
    cs_statics *statics = how->statics;
    cs_static *all = made.name ? cs_grow(statics->all, &how->capacity, statics->count, sizeof made) : NULL;
    if (!all)
        return;
    statics->all = all;
    made.name = strdup(made.name);
    if (made.name)
        all[statics->count++] = made;
}

static void add_static_variable(reading *how, Dwarf_Die *entry, bool is_common)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!cs_libdw.dwarf_attr(entry, DW_AT_location, &attribute) ||
        cs_libdw.dwarf_getlocation(&attribute, &steps, &count) != 0)
        return;
    const cs_location location = cs_location_read(&attribute, steps, count, how->shift);
    const bool is_moved = location.count == 2 && location.atoms[1] == DW_OP_plus_uconst;
    /* The linker leaves 0 as the address of what it has discarded. */
    if ((location.count != 1 && !is_moved) || location.atoms[0] != DW_OP_addr ||
        location.numbers[0] == how->shift)
        return;
    const cs_declared *type = cs_dwarf_type_of(entry, how->language, 1);
    add_static(how, (cs_static){(uint64_t)(location.numbers[0] + (is_moved ? location.numbers[1] : 0)),
                                type->size, cs_dwarf_text(entry, DW_AT_name), type, is_common});
}

static void add_statics_in(reading *how, Dwarf_Die *parent, int depth)
{
    const bool is_common = cs_libdw.dwarf_tag(parent) == DW_TAG_common_block;
    Dwarf_Die entry;
    CS_DWARF_CHILDREN (entry, parent) {
        const int tag = cs_libdw.dwarf_tag(&entry);
        if (tag == DW_TAG_variable)
            add_static_variable(how, &entry, is_common);
        else if ((tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_common_block ||
                  tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
                 depth < MAX_NESTING)
            add_statics_in(how, &entry, depth + 1);
    }
}

void cs_dwarf_read_statics(Dwfl_Module *symbols, Dwarf_Addr file_bias, cs_statics *statics)
{
    reading how = {.statics = statics};
    const int count = cs_libdw.dwfl_module_getsymtab(symbols);
    for (int index = 0; index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = cs_libdw_symbol(symbols, index, STT_OBJECT, &symbol, &address);
        if (name && symbol.st_size)
            add_static(&how, (cs_static){address - file_bias, (int64_t)symbol.st_size, name, NULL, false});
    }
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = NULL; (unit = cs_libdw.dwfl_module_nextcu(symbols, unit, &bias));) {
        how.shift = (int64_t)(bias - file_bias);
        how.language = cs_dwarf_language(unit);
        add_statics_in(&how, unit, 0);
    }
}
