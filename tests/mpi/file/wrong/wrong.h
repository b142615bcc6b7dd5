/* Wrong uses of a file, each with a near twin that is right. A case runs on 3 ranks. What collshim must say
 * about each stands in the .txt file of the same name. */
#ifndef TESTS_FILE_WRONG_H
#define TESTS_FILE_WRONG_H

#include "file/strided.h"

enum { CAPACITY = 64 };

typedef struct {
    const char *name;
    MPI_File file; /* named after the case, and holding CAPACITY numbers */
    int rank;
    bool wrong; /* false in the twin */
    bool odd;   /* wrong, and this is rank 1: for mistakes of one rank */
} trial;

typedef struct {
    const char *name;
    int (*run)(trial *t); /* returns what the call under test returned */
    int mode;
} wrong_case;

/* clang-format off */
#define OPENED(name, mode) {#name, name, mode}
/* clang-format on */
#define WRITABLE(name) OPENED(name, MPI_MODE_RDWR)

/* Each list ends with a case that has no name. */
extern const wrong_case view_cases[], access_cases[], order_cases[];

/* `data` differs from all that the file holds. `found` holds UNREAD before each case. */
extern int data[CAPACITY], found[CAPACITY];

#define INTS(...) ((const int[]){__VA_ARGS__})

#endif
