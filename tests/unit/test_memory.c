/* base/memory.h, with a clock that only its sleeps advance. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <mpi.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

static double now = 1;
static jmp_buf aborted;
static int status;

__typeof__(cs_seconds) __wrap_cs_seconds;
__typeof__(usleep) __wrap_usleep;
__typeof__(PMPI_Abort) __wrap_PMPI_Abort;

double __wrap_cs_seconds(void)
{
    return now;
}

int __wrap_usleep(useconds_t microseconds)
{
    now += microseconds / 1e6;
    return 0;
}

int __wrap_PMPI_Abort(MPI_Comm comm, int code)
{
    (void)comm;
    status = code;
    longjmp(aborted, 1);
}

/* The job's status after a wait of `seconds`, a minute after the last. */
static int status_after(double seconds)
{
    now += 60;
    status = 0;
    const double end = now + seconds;
    if (setjmp(aborted) == 0)
        while (now < end)
            cs_await_memory();
    return status;
}

static void short_waits_do_not_add_up(void **state)
{
    (void)state;
    for (int i = 0; i < 3; i++)
        assert_int_equal(status_after(9), 0);
}

static void a_long_wait_ends_the_job(void **state)
{
    (void)state;
    assert_int_equal(status_after(11), EX_OSERR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_waits_do_not_add_up),
        cmocka_unit_test(a_long_wait_ends_the_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
