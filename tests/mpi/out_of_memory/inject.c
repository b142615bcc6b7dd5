/* The linker's --wrap sends calls of X to __wrap_X. tests/mpi/out_of_memory/local.am lists the names. */
#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <locale.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "out_of_memory/out_of_memory.h"

static failure_plan *plan;

static source source_at(const void *place)
{
    enum { FEW = 8, PLACES = 256 };
    static struct {
        const void *place;
        int times;
    } seen[PLACES];
    int index = 0;
    while (index < PLACES - 1 && seen[index].place && seen[index].place != place)
        index++;
    seen[index].place = place;
    return ++seen[index].times <= FEW ? DATA : BULK;
}

static bool fails(source from)
{
    if (!plan || __atomic_add_fetch(&plan->made[from], 1, __ATOMIC_RELAXED) != plan->failing ||
        from != plan->source)
        return false;
    plan->has_failed = true;
    errno = ENOMEM;
    return true;
}

#define BY_PLACE source_at(__builtin_return_address(0))

#define WRAP(from, type, name, parameters, arguments, failure)    \
    type __real_##name parameters;                                \
    type __wrap_##name parameters;                                \
    type __wrap_##name parameters                                 \
    {                                                             \
        return fails(from) ? (failure) : __real_##name arguments; \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* clang-format off */
WRAP(BY_PLACE, void *, malloc, (size_t bytes), (bytes), NULL)
WRAP(BY_PLACE, void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(BY_PLACE, void *, realloc, (void *old, size_t bytes), (old, bytes), NULL)
WRAP(BY_PLACE, void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(BY_PLACE, void *, aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes), NULL)
WRAP(BY_PLACE, char *, strdup, (const char *text), (text), NULL)
WRAP(BY_PLACE, char *, strndup, (const char *text, size_t most), (text, most), NULL)
WRAP(BY_PLACE, char *, realpath, (const char *path, char *real), (path, real), NULL)
WRAP(BULK, int, vasprintf, (char **text, const char *format, va_list values), (text, format, values), -1)
WRAP(BY_PLACE, FILE *, fopen, (const char *path, const char *mode), (path, mode), NULL)
WRAP(BULK, FILE *, open_memstream, (char **text, size_t *length), (text, length), NULL)
WRAP(BULK, locale_t, newlocale, (int parts, const char *name, locale_t base), (parts, name, base), (locale_t)0)
WRAP(BY_PLACE, void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset),
     (at, bytes, access, flags, file, offset), MAP_FAILED)
WRAP(BY_PLACE, int, memfd_create, (const char *name, unsigned flags), (name, flags), -1)
WRAP(BY_PLACE, int, posix_fallocate, (int file, off_t offset, off_t bytes), (file, offset, bytes), ENOSPC)
WRAP(BY_PLACE, int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *data),
     (thread, how, run, data), EAGAIN)
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses) */

int __wrap_asprintf(char **text, const char *format, ...);

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = __wrap_vasprintf(text, format, values);
    va_end(values);
    return length;
}

static _Thread_local bool is_parsing;

#define WRAP_PARSER(name, parameters, arguments)   \
    __typeof__(name) __real_##name, __wrap_##name; \
    json_t *__wrap_##name parameters               \
    {                                              \
        is_parsing = true;                         \
        json_t *parsed = __real_##name arguments;  \
        is_parsing = false;                        \
        return parsed;                             \
    }

/* clang-format off */
WRAP_PARSER(json_loads, (const char *text, size_t flags, json_error_t *error), (text, flags, error))
WRAP_PARSER(json_loadb, (const char *text, size_t length, size_t flags, json_error_t *error),
            (text, length, flags, error))
WRAP_PARSER(json_load_callback, (json_load_callback_t take, void *data, size_t flags, json_error_t *error),
            (take, data, flags, error))
/* clang-format on */

/* Where jansson 2.14 cannot double the buffer of a token, it drops a character or fails an assertion. So
 * sizes that the buffer may have are spared. */
static void *allocate_for_jansson(size_t bytes)
{
    const bool is_spared = is_parsing && bytes > 16 && (bytes & (bytes - 1)) == 0;
    return !is_spared && fails(BULK) ? NULL : __real_malloc(bytes);
}

void inject_failure(failure_plan *chosen)
{
    plan = chosen;
    json_set_alloc_funcs(plan ? allocate_for_jansson : __real_malloc, free);
}
