/* For state that only threads in MPI calls touch. Without MPI_THREAD_MULTIPLE the program orders those. */
#ifndef CS_BASE_THREADS_H
#define CS_BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The world model or a session has MPI_THREAD_MULTIPLE. */
extern bool cs_threaded;

static inline void cs_lock_if_threaded(pthread_mutex_t *lock)
{
    if (cs_threaded)
        pthread_mutex_lock(lock);
}

static inline void cs_unlock_if_threaded(pthread_mutex_t *lock)
{
    if (cs_threaded)
        pthread_mutex_unlock(lock);
}

/* Returns the new value. A locked instruction would wait for the stores of a payload that was just posted. */
static inline int cs_add_if_threaded(atomic_int *counter, int more)
{
    if (cs_threaded)
        return atomic_fetch_add(counter, more) + more;
    const int value = atomic_load_explicit(counter, memory_order_relaxed) + more;
    atomic_store_explicit(counter, value, memory_order_relaxed);
    return value;
}

/* The same for a sum that only grows. */
static inline void cs_grow_if_threaded(_Atomic uint64_t *sum, uint64_t more)
{
    if (cs_threaded)
        atomic_fetch_add(sum, more);
    else
        atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + more,
                              memory_order_relaxed);
}

#endif
