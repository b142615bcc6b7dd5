/* File access for the tuner: its scratch directory, and the calls that stand for a point. */
#ifndef CS_CLI_TUNE_FILES_H
#define CS_CLI_TUNE_FILES_H

#include <limits.h>

#include "cli/tune/case.h"

/* Collective over the world. Makes a new directory in `parent` that every rank sees. False on all ranks,
 * after rank 0 has printed why not. */
bool cs_tune_directory_make(const cs_sides *sides, const char *parent, char directory[PATH_MAX]);

/* Removes it, with the files in it. */
void cs_tune_directory_remove(const char *directory);

/* The part of cs_tune_case_make for a file. A call that fails, as on a full disk, ends the job. */
void cs_tune_case_use_file(cs_tune_case *made, bool writes);

#endif
