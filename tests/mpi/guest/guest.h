/* A program that does with its process what collshim must not disturb. Its arguments are its steps, in order.
 * MPI_Init and MPI_Finalize are steps too. */
#ifndef TESTS_GUEST_H
#define TESTS_GUEST_H

#include "support/support.h"

/* clang-format off */
#define GUEST_STEPS(X) \
    X(init) X(finalize) X(calls) X(many_calls) X(warning) X(error) X(await_trace) \
    X(close_standard) X(expect_standard_closed) X(open_standard) X(reopen_stderr) X(take_over_descriptors) \
    X(write_lines) X(reopen_until_traced) X(expect_no_descriptors) \
    X(list_libraries) X(plugin) X(rebuilt_plugins) X(unloaded_plugins) X(loaded_plugins) X(thread_keys) \
    X(print_address_space) X(limit_address_space) X(allocate_most) X(communicators)
/* clang-format on */

#define DECLARE_STEP(name) void step_##name(void);
GUEST_STEPS(DECLARE_STEP)

/* The bytes that this rank's trace has on disk. */
long trace_bytes(void);

/* Entries of /proc/self/fd and lines of /proc/self/maps whose file's name has `text` in it. */
int count_descriptors(const char *text);
int count_mappings(const char *text);

/* The value of a variable that must be set. */
const char *setting(const char *name);

#endif
