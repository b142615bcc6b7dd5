/* Recycled datatypes, for programs that make, commit and free the same type again and again, as ScaLAPACK
 * does for each message. collshim keeps such a type when it is freed, and gives it to the next call of its
 * constructor from the same site with the same arguments. That spares the library's work, and collshim's own
 * look-up. Thread-safe.
 *
 * Other types and requests may still refer to a type that is given out again, which shows only in its name
 * and attributes. So recycling stops for good before the program uses either. Until a type is committed anew,
 * and after it is freed, the checks refuse it.
 */
#ifndef CS_CORE_HANDLES_RECYCLED_H
#define CS_CORE_HANDLES_RECYCLED_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum { CS_CONSTRUCTOR_WORDS = 20 };

/* A call of a constructor that takes one type. */
typedef struct {
    const void *caller;
    MPI_Datatype element;
    int length;
    const int64_t *words; /* the combiner, and every number among the arguments */
} cs_constructor_call;

void cs_recycling_start(void);

/* For good, also before the start. Frees the types that are kept. */
void cs_recycling_stop(void);

/* Whether it has set *made. If not the library is to make the type, for cs_recycled_consider. */
bool cs_recycled_take(const cs_constructor_call *call, MPI_Datatype *made);

/* With the library's result, which it returns. */
int cs_recycled_consider(int result, const cs_constructor_call *call, const MPI_Datatype *made);

/* As MPI_Type_commit and MPI_Type_free. */
int cs_recycled_commit(MPI_Datatype *type);
int cs_recycled_free(MPI_Datatype *type, const void *caller);

/* From now on the handle, which may be any, is like every other. */
void cs_recycled_withdraw(MPI_Datatype handle);

#endif
