#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults/faults.h"

#define CASE_ROW(name) {#name, name},

int main(int argc, char **argv)
{
    static const test_case cases[] = {FAULT_CASES(CASE_ROW)};
    const char *locale = getenv("NUMERIC_LOCALE");
    EXPECT(!locale || (setlocale(LC_NUMERIC, locale) && strcmp(localeconv()->decimal_point, ",") == 0));
    const int status = run_cases(argc, argv, cases, LENGTH(cases), MPI_THREAD_SINGLE);
    EXPECT(!locale || strcmp(localeconv()->decimal_point, ",") == 0);
    return status;
}
