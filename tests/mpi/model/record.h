/* A record is a short sequence of basic types. Types that hold equally many of one record match. */
#ifndef TESTS_MODEL_RECORD_H
#define TESTS_MODEL_RECORD_H

#include "model/dice.h"
#include "model/typemap.h"

enum { MAX_FIELDS = 5 };

typedef struct {
    MPI_Datatype type;
    int size;
} field;

typedef struct {
    int count;
    field fields[MAX_FIELDS];
    MPI_Datatype predefined; /* with this very signature, or MPI_DATATYPE_NULL */
    int second_offset;       /* within `predefined`, where that is a pair */
} record;

record record_of(MPI_Datatype basic, int size);

/* One of the predefined pairs of a value and an int. */
record record_of_pair(MPI_Datatype pair, MPI_Datatype value, int size);

record roll_record(dice *source);
int record_size(const record *fields);

/* The record's predefined type, which it must have. */
typemap record_predefined(const record *fields);

/* One record in a random layout: predefined, or a struct with its fields shuffled and spaced. */
typemap roll_record_layout(dice *source, const record *fields);

#endif
