/* Long copies. */
#ifndef CS_DATATYPE_BULK_H
#define CS_DATATYPE_BULK_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { CS_BULK_BYTES = 1024 };

/* Part of cs_types_start. */
void cs_bulk_start(void);

void cs_copy_bulk(char *to, const char *from, int64_t bytes);

/* memcpy, but for one pitfall: glibc gives long copies to `rep movsb`, which on AMD's Zen 3 and 4 runs at a
 * fifteenth of its speed where `to` lies just past `from` within a page, as malloc's buffers do against
 * aligned slots. */
static inline void cs_copy(void *to, const void *from, int64_t bytes)
{
    if (bytes >= 8 && bytes <= 16) {
        memcpy(to, from, 8);
        memcpy((char *)to + bytes - 8, (const char *)from + bytes - 8, 8);
    } else if (bytes < CS_BULK_BYTES)
        memcpy(to, from, (size_t)bytes);
    else
        cs_copy_bulk(to, from, bytes);
}

/* Whether the kernel would meet that pitfall in reading from `offset` of a file into `to`. */
bool cs_kernel_copy_is_slow(const char *to, int64_t offset);

/* cs_copy around the cache, for data that would leave it before it is read: no line is fetched to be
 * overwritten. */
void cs_copy_past_cache(char *to, const char *from, int64_t bytes);

/* The same for data that `make` computes: it writes `bytes` of it, from `offset` on, to a buffer in the
 * nearest cache. The parts are whole elements of `size`, which divides a cache line. */
typedef void cs_maker(const void *context, char *to, int64_t offset, int64_t bytes);
void cs_make_past_cache(char *to, int64_t bytes, int64_t size, cs_maker *make, const void *context);

/* The size of the last-level cache. */
extern int64_t cs_cache_bytes;

#endif
