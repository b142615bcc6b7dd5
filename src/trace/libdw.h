/* The functions of libdw and libelf, which are loaded out of the program's sight (base/dependency.h). */
#ifndef CS_TRACE_LIBDW_H
#define CS_TRACE_LIBDW_H

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <stdlib.h>

/* clang-format off */
#define CS_LIBDW_FUNCTIONS(X) \
    X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_child) X(dwarf_filesrc) X(dwarf_formstring) \
    X(dwarf_formudata) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) X(dwarf_haspc) X(dwarf_lineno) \
    X(dwarf_linesrc) X(dwarf_siblingof) X(dwarf_tag) X(dwelf_elf_gnu_build_id) X(dwfl_begin) \
    X(dwfl_build_id_find_debuginfo) X(dwfl_end) X(dwfl_module_addrinfo) X(dwfl_module_build_id) \
    X(dwfl_module_getelf) X(dwfl_module_info) X(dwfl_module_nextcu) X(dwfl_report_end) X(dwfl_report_module) \
    X(elf_begin) X(elf_end) X(elf_version) \
    X(dwarf_formaddr) X(dwarf_formref_die) X(dwarf_getlocation) X(dwarf_getlocation_addr) \
    X(dwarf_getlocation_attr) X(dwarf_getlocations) X(dwfl_module_getsym_info) X(dwfl_module_getsymtab) \
    X(dwarf_cfi_addrframe) X(dwarf_frame_cfa) X(dwarf_frame_info) X(dwarf_frame_register) X(dwarf_lowpc) \
    X(dwfl_module_eh_cfi) X(free)
/* clang-format on */

#define CS_LIBDW_MEMBER(name) __typeof__(name) *(name);
typedef struct {
    bool is_loaded;
    CS_LIBDW_FUNCTIONS(CS_LIBDW_MEMBER)
} cs_libdw_calls;

extern cs_libdw_calls cs_libdw;

/* Returns NULL, or the loader's complaint. */
const char *cs_libdw_load(void);

/* The name of that entry of a module's symbol table, if it defines something of that STT_ type; or NULL. */
const char *cs_libdw_symbol(Dwfl_Module *symbols, int index, int type, GElf_Sym *symbol, GElf_Addr *address);

#endif
