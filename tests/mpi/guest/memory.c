#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "guest/guest.h"
#include "support/exercise.h"

static long long mapped_bytes(void)
{
    char text[64];
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fgets(text, sizeof text, file));
    fclose(file);
    return strtoll(text, NULL, 10) * getpagesize();
}

void step_print_address_space(void)
{
    const long long bytes = mapped_bytes();
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("mapped %lld\n", bytes);
}

void step_limit_address_space(void)
{
    const rlim_t bytes = (rlim_t)parse_number(setting("LIMIT"));
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
}

/* For good. */
void step_allocate_most(void)
{
    static void *volatile block;
    block = malloc((size_t)parse_number(setting("MOST")));
    EXPECT(block);
}

void step_communicators(void)
{
    MPI_Comm comms[60];
    long long with_one = 0;
    for (int i = 0; i < LENGTH(comms); i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        exercise_one(ALLTOALL, comms[i], FEW, false);
        if (i == 0)
            with_one = mapped_bytes();
    }
    if (rank_in(MPI_COMM_WORLD) == 0)
        printf("each %lld\n", llabs(mapped_bytes() - with_one) / (LENGTH(comms) - 1));
    for (int i = 0; i < LENGTH(comms); i++)
        MPI_Comm_free(&comms[i]);
}
