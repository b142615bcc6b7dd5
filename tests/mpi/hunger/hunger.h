/* Fails collshim's allocations one at a time, each in a life of its own: from collshim's start to its end.
 *
 * MPI starts only once in a process. So all of collshim, with the program that it serves, is a module that
 * main.c loads anew for every life, and whose allocations the linker sends through famine.c.
 */
#ifndef TESTS_HUNGER_H
#define TESTS_HUNGER_H

#include <stdbool.h>

typedef enum {
    DATA, /* memory, mappings and threads: the first few from each place in collshim's code */
    BULK, /* later ones from such a place, and the thousands that jansson and the C library take for text */
    SOURCES
} source;

typedef struct {
    source source;
    long doomed; /* which of this source's allocations fails on this rank, from 1; 0: none */
    long made[SOURCES];
    bool has_struck;
} famine;

/* From now on, allocations follow `chosen`, which counts them. NULL ends the famine. */
void famine_begin(famine *chosen);

/* Collective, and the module's entry point. Fails the test where the program sees a wrong result. */
void live(famine *plan);

/* The program's calls. */
void work(void);

#endif
