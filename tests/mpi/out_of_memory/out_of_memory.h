/* Fails collshim's allocations one at a time, each in a run of its own, from collshim's start to its end.
 *
 * MPI starts only once in a process. So all of collshim, with the program that it serves, is a module that
 * main.c loads anew for every run, and whose allocations the linker sends through inject.c.
 */
#ifndef TESTS_OUT_OF_MEMORY_H
#define TESTS_OUT_OF_MEMORY_H

#include <stdbool.h>

typedef enum {
    DATA, /* memory, mappings and threads: the first few from each place in collshim's code */
    BULK, /* later ones from such a place, and the thousands that jansson and the C library take for text */
    SOURCES
} source;

typedef struct {
    source source;
    long failing; /* which of this source's allocations fails on this rank, from 1; 0: none */
    long made[SOURCES];
    bool has_failed;
} failure_plan;

/* From now on, allocations follow `chosen`, which counts them. After NULL, none fails. */
void inject_failure(failure_plan *chosen);

/* Collective, and the module's entry point. Fails the test where the program sees a wrong result. */
void run_with_plan(failure_plan *plan);

/* The program's calls. */
void work(void);

#endif
