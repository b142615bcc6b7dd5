#include "config/names.h"

#include <string.h>

#include "base/number.h"

enum { LONGEST_COMPARED = 48, SHORTEST_PART = 3 };

bool cs_names_has(const cs_names *names, const char *name)
{
    for (int i = 0; i < names->count; i++)
        if (strcmp(names->names[i], name) == 0)
            return true;
    return false;
}

void cs_names_add(cs_names *names, const char *name)
{
    if (names->count < CS_MAX_NAMES && !cs_names_has(names, name))
        names->names[names->count++] = name;
}

/* Copies the start of `name` without what people most often get wrong: case, and '-' against '_'. */
static size_t normalise(char normal[LONGEST_COMPARED + 1], const char *name)
{
    size_t length = 0;
    for (; *name && length < LONGEST_COMPARED; name++)
        if (*name >= 'A' && *name <= 'Z')
            normal[length++] = (char)(*name - 'A' + 'a');
        else if (!strchr("-_ ", *name))
            normal[length++] = *name;
    normal[length] = '\0';
    return length;
}

/* Counts insertions, deletions, replacements and swaps of neighbours. */
static int64_t count_edits(const char *from, size_t from_length, const char *to, size_t to_length)
{
    uint8_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= from_length; i++)
        for (size_t j = 0; j <= to_length; j++) {
            int64_t fewest = (int64_t)(i + j);
            if (i > 0 && j > 0)
                fewest = cs_min(cs_min(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + (from[i - 1] != to[j - 1]));
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                fewest = cs_min(fewest, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)fewest;
        }
    return edits[from_length][to_length];
}

/* The edits between two names, or INT64_MAX where they are many and neither is a part of the other. */
static int64_t distance(const char *typed, const char *name)
{
    char from[LONGEST_COMPARED + 1];
    char to[LONGEST_COMPARED + 1];
    size_t from_length = normalise(from, typed);
    size_t to_length = normalise(to, name);
    int64_t edits = count_edits(from, from_length, to, to_length);
    if (from_length >= SHORTEST_PART && (strstr(to, from) || strstr(from, to)))
        return edits;
    return edits <= cs_max(1, (int64_t)to_length / 3) ? edits : INT64_MAX;
}

const char *cs_names_nearest(const cs_names *names, const char *typed)
{
    const char *nearest = NULL;
    int64_t least = INT64_MAX;
    for (int i = 0; i < names->count; i++) {
        int64_t edits = distance(typed, names->names[i]);
        if (edits < least) {
            least = edits;
            nearest = names->names[i];
        }
    }
    return nearest;
}

void cs_names_print(FILE *stream, const cs_names *names)
{
    for (int i = 0; i < names->count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", names->names[i]);
}

void cs_names_suggest(FILE *stream, const cs_names *names, const char *typed)
{
    const char *nearest = cs_names_nearest(names, typed);
    if (nearest)
        fprintf(stream, "Did you mean \"%s\"? ", nearest);
    fputs("Choose from: ", stream);
    cs_names_print(stream, names);
    fputc('.', stream);
}
