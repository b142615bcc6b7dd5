#include "cli/bench/served.h"

#include "cli/controls.h"

cs_served_calls cs_served_so_far(void)
{
    const cs_controls *controls = cs_preloaded_controls();
    cs_served_calls calls = {0};
    if (!controls)
        return calls;
    for (int row = 0; cs_algorithm_offer(row); row++)
        calls.by_row[row] = controls->served("", cs_algorithm_offer(row)->name);
    calls.by_library = controls->served("", "library");
    return calls;
}

const char *cs_served_since(const cs_served_calls *earlier)
{
    const cs_served_calls now = cs_served_so_far();
    const char *name = now.by_library > earlier->by_library ? "library" : NULL;
    int64_t most = 0;
    for (int row = 0; cs_algorithm_offer(row); row++)
        if (now.by_row[row] - earlier->by_row[row] > most) {
            most = now.by_row[row] - earlier->by_row[row];
            name = cs_algorithm_offer(row)->name;
        }
    return name;
}
