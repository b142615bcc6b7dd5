/* Memory that peers depend on. A rank cannot tell them that it does without, and the MPI library could not go
 * on without memory either, so the rank waits until there is some. */
#ifndef CS_BASE_MEMORY_H
#define CS_BASE_MEMORY_H

#include <stdlib.h>

/* Between two attempts. After ten seconds of them it ends the job: under `ulimit -v` none may ever come. */
void cs_await_memory(void);

/* Never NULL. */
static inline void *cs_must_allocate(size_t bytes)
{
    void *memory;
    while (!(memory = malloc(bytes)))
        cs_await_memory();
    return memory;
}

#endif
