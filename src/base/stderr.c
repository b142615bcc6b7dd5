#include "base/stderr.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dynamic.h"

/* The open file is the launcher's too, so it cannot bear a cs_fd's mark. The duplicate is told from one of
 * the program's by lying where the program would put none. */
enum { LEAST_DUPLICATE = 63 };

static struct stat original;
static bool has_original;
static atomic_int duplicate = -1;

static void note_original(void)
{
    has_original = fstat(STDERR_FILENO, &original) == 0;
}

static bool is_original(int number)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_original);
    struct stat status;
    return has_original && number >= 0 && fstat(number, &status) == 0 && status.st_dev == original.st_dev &&
           status.st_ino == original.st_ino;
}

static bool is_duplicate(int number)
{
    return is_original(number) && fcntl(number, F_GETFD) == FD_CLOEXEC;
}

/* A child that lives on as a daemon must not keep the launcher waiting for the end of its output. */
static void release_in_children(void)
{
    pthread_atfork(NULL, NULL, cs_stderr_release);
}

void cs_stderr_keep(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, release_in_children);
    /* A program that has redirected stderr by now has mostly saved it under another number. */
    for (int number = STDERR_FILENO; number < LEAST_DUPLICATE && !is_duplicate(duplicate); number++)
        if (is_original(number))
            duplicate = fcntl(number, F_DUPFD_CLOEXEC, LEAST_DUPLICATE);
}

void cs_stderr_release(void)
{
    const int number = atomic_exchange(&duplicate, -1);
    if (is_duplicate(number))
        close(number);
}

/* A write would then raise SIGPIPE. */
static bool has_lost_reader(int number)
{
    struct pollfd state = {.fd = number};
    return poll(&state, 1, 0) > 0;
}

int cs_stderr_number(void)
{
    const int kept = duplicate;
    const int number = is_duplicate(kept) ? kept : STDERR_FILENO;
    return is_original(number) && !has_lost_reader(number) ? number : -1;
}

/* Shells and launchers get the preload too, and must be left as they are. */
__attribute__((constructor)) static void on_load(void)
{
    if (is_original(STDERR_FILENO) && (cs_program_needs("libmpi") || cs_program_needs("libcollshim")))
        cs_stderr_keep();
}
