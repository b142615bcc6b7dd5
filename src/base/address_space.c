#include "base/address_space.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/number.h"

/* 0 without /proc. */
static int64_t mapped_bytes(void)
{
    char text[32] = "";
    cs_fd file;
    const bool is_read =
        cs_fd_open(&file, "/proc/self/statm", O_RDONLY, 0) && cs_fd_read(&file, text, sizeof text - 1) > 0;
    cs_fd_close(&file);
    return is_read ? strtoll(text, NULL, 10) * getpagesize() : 0;
}

int64_t cs_address_space_left(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur >= (rlim_t)CS_UNLIMITED)
        return CS_UNLIMITED;
    return cs_max((int64_t)limit.rlim_cur - mapped_bytes(), 0);
}
