#include "base/code.h"

#include <mpi.h>

#define ROW(constant, name, error_class) {name, error_class},
static const struct {
    const char *name;
    int error_class;
} codes[] = {CS_CODES(ROW)};

const char *cs_code_name(cs_code code)
{
    return codes[code].name;
}

int cs_code_error_class(cs_code code)
{
    return codes[code].error_class;
}

const char *cs_severity_name(cs_severity severity)
{
    static const char *const names[] = {"off", "warning", "error"};
    return names[severity];
}
