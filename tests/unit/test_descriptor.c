/* base/descriptor.h, against what programs do to descriptors. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/descriptor.h"

static const char some_file[] = "/proc/self/exe";

static unsigned closed_standard_numbers(void)
{
    unsigned closed = 0;
    for (int number = 0; number < 3; number++)
        closed |= (unsigned)(fcntl(number, F_GETFD) < 0) << number;
    return closed;
}

static void closed_standard_numbers_stay_closed(void **state)
{
    (void)state;
    const int saved[] = {dup(0), dup(1), dup(2)};
    for (unsigned closed = 0; closed < 8; closed++) {
        for (int number = 0; number < 3; number++)
            if (closed >> number & 1)
                close(number);
        cs_fd fd;
        const bool opened = cs_fd_open(&fd, some_file, O_RDONLY, 0);
        const unsigned afterwards = closed_standard_numbers();
        for (int number = 0; number < 3; number++)
            dup2(saved[number], number);
        assert_true(opened);
        assert_int_equal(afterwards, closed);
        assert_true(cs_fd_number(&fd) > 2);
        assert_int_equal(fcntl(fd.number, F_GETFD), FD_CLOEXEC);
        assert_int_equal(cs_fd_close(&fd), 0);
    }
}

static void a_file_put_over_a_placeholder_stays_open(void **state)
{
    (void)state;
    const int saved = dup(0);
    close(0);
    cs_fd_reserve_standard();
    cs_fd_reserve_standard();
    cs_fd_release_standard();
    assert_int_equal(closed_standard_numbers(), 0);
    dup2(saved, 0);
    cs_fd_release_standard();
    assert_int_equal(closed_standard_numbers(), 0);
}

static void a_number_that_the_program_took_is_left_alone(void **state)
{
    (void)state;
    const char *const paths[] = {some_file, "/dev/null"};
    for (int i = 0; i < 2; i++) {
        cs_fd fd;
        assert_true(cs_fd_open(&fd, some_file, O_RDONLY, 0));
        const int number = fd.number;
        close(number);
        assert_int_equal(cs_fd_number(&fd), -1);
        assert_int_equal(open(paths[i], O_RDONLY | O_CLOEXEC), number);
        assert_int_equal(cs_fd_number(&fd), -1);
        assert_int_equal(cs_fd_close(&fd), 0);
        assert_int_equal(close(number), 0);
    }
}

static void a_number_that_we_took_again_is_the_new_one(void **state)
{
    (void)state;
    cs_fd lost, next;
    assert_true(cs_fd_open(&lost, some_file, O_RDONLY, 0));
    close(lost.number);
    assert_true(cs_fd_open(&next, some_file, O_RDONLY, 0));
    assert_int_equal(cs_fd_number(&next), lost.number);
    assert_int_equal(cs_fd_number(&lost), -1);
}

static void a_failure_leaves_no_descriptor(void **state)
{
    (void)state;
    cs_fd fd;
    assert_false(cs_fd_open(&fd, "/proc/self/no such file", O_RDONLY, 0));
    assert_int_equal(errno, ENOENT);
    assert_int_equal(cs_fd_close(&fd), 0);
    assert_int_equal(closed_standard_numbers(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(closed_standard_numbers_stay_closed),
        cmocka_unit_test(a_file_put_over_a_placeholder_stays_open),
        cmocka_unit_test(a_number_that_the_program_took_is_left_alone),
        cmocka_unit_test(a_number_that_we_took_again_is_the_new_one),
        cmocka_unit_test(a_failure_leaves_no_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
