/* Cases in which the program or its surroundings do what a preloaded library must bear. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "support/exercise.h"

/* clang-format off */
#define FAULT_CASES(X) \
    X(all_sizes) X(refuse_pages) X(private_memory) \
    X(children) X(die_in_mid_call) X(many_calls) X(write_file) X(wrong_sum) X(wrong_type)
/* clang-format on */

#define DECLARE_CASE(name) void name(void);
FAULT_CASES(DECLARE_CASE)

#endif
