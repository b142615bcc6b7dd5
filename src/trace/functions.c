#include "trace/functions.h"

#include "trace/libdw.h"

typedef struct cs_function_range {
    uint64_t start, size;
    const char *name;
    int precedence; /* among the names of one function */
} range;

static void read_ranges(cs_functions *functions, Dwfl_Module *symbols)
{
    const int count = cs_libdw.dwfl_module_getsymtab(symbols);
    functions->count = 0;
    functions->ranges = count > 0 ? malloc((size_t)count * sizeof(range)) : NULL;
    for (int index = 0; functions->ranges && index < count; index++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = cs_libdw_symbol(symbols, index, STT_FUNC, &symbol, &start);
        if (!name)
            continue;
        const int binding = GELF_ST_BIND(symbol.st_info);
        functions->ranges[functions->count++] =
            (range){start, symbol.st_size, name, (binding == STB_GLOBAL) + (binding != STB_LOCAL)};
    }
}

/* Assembly code may have only labels without a size, among which libdw chooses. */
const char *cs_function_at(cs_functions *functions, Dwfl_Module *symbols, uint64_t address, uint64_t *into)
{
    if (!functions->ranges)
        read_ranges(functions, symbols);
    const range *best = NULL;
    for (int index = 0; index < functions->count; index++) {
        const range *each = &functions->ranges[index];
        if (address - each->start < each->size &&
            (!best || each->start > best->start ||
             (each->start == best->start && each->precedence > best->precedence)))
            best = each;
    }
    if (!best)
        return cs_libdw.dwfl_module_addrinfo(symbols, address, into, &(GElf_Sym){0}, NULL, NULL, NULL);
    *into = address - best->start;
    return best->name;
}
