/* The names that were valid where a user typed another, for "did you mean". */
#ifndef CS_CONFIG_NAMES_H
#define CS_CONFIG_NAMES_H

#include <stdbool.h>
#include <stdio.h>

enum { CS_MAX_NAMES = 128 };

typedef struct {
    const char *names[CS_MAX_NAMES];
    int count;
} cs_names;

bool cs_names_has(const cs_names *names, const char *name);

/* Adds `name` unless it is there already or the list is full. It must outlive the list. */
void cs_names_add(cs_names *names, const char *name);

/* The name that takes the fewest edits to reach from `typed`, or NULL where none resembles it. */
const char *cs_names_nearest(const cs_names *names, const char *typed);

/* Writes "a, b, c". */
void cs_names_print(FILE *stream, const cs_names *names);

/* Writes `Did you mean "b"? Choose from: a, b, c.` The question is left out where no name is near. */
void cs_names_suggest(FILE *stream, const cs_names *names, const char *typed);

#endif
