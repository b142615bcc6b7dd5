#include "cli/sanitizer.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"

/* UndefinedBehaviorSanitizer replaces no function, and may come anywhere. */
bool cs_sanitizer_is_runtime(const char *library, size_t length)
{
    static const char *const globs[] = {"lib[alt]san.so*", "libhwasan.so*", "libclang_rt.[alt]san*",
                                        "libclang_rt.hwasan*"};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s", (int)length, library);
    for (size_t i = 0; i < CS_LENGTH(globs); i++)
        if (fnmatch(globs[i], basename(path), 0) == 0)
            return true;
    return false;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Opens the file that execvp would run. */
static int open_file(const char *file)
{
    if (strchr(file, '/'))
        return is_file(file) ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    for (const char *directory = getenv("PATH"); directory;) {
        const size_t length = strcspn(directory, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%s", (int)length, directory, length ? "/" : "", file);
        if (is_file(path) && access(path, X_OK) == 0)
            return open(path, O_RDONLY | O_CLOEXEC);
        directory = directory[length] ? directory + length + 1 : NULL;
    }
    return -1;
}

static const char *runtime_in(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
        return NULL;
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        if (name && cs_sanitizer_is_runtime(name, strlen(name)))
            return name;
    }
    return NULL;
}

bool cs_sanitizer_needed_by(const char *file, char runtime[PATH_MAX])
{
    const int descriptor = open_file(file);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    const char *name = NULL;
    for (Elf_Scn *section = NULL; !name && (section = elf_nextscn(elf, section));)
        name = runtime_in(elf, section);
    const bool needed = name != NULL;
    if (needed)
        snprintf(runtime, PATH_MAX, "%s", name);
    elf_end(elf);
    close(descriptor);
    return needed;
}
