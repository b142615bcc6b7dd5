#include "coll/auto.h"

#include "coll/table.h"

/* What was fastest over TCP between hosts with 1 and with 4 ranks each. The first row that fits wins. */
static const struct {
    unsigned calls;
    int least_ppn;
    int64_t most_bytes;
    const char *name;
} measured[] = {
    {CS_SERVES_ALL, 1, INT64_MAX, "relay"},
    {CS_SERVES_EXCHANGES | CS_SERVES_SCATTERS, 2, 8 * (int64_t)CS_KIB, "node_aware"},
    {CS_SERVES_EXCHANGES, 1, INT64_MAX, "windowed"},
    {CS_SERVES_SCATTERS, 1, INT64_MAX, "linear"},
    {1 << CS_TUNE_BCAST | CS_SERVES_ALLGATHERS | 1 << CS_TUNE_REDUCE, 2, INT64_MAX, "node_aware"},
    {1 << CS_TUNE_ALLREDUCE, 2, 256 * (int64_t)CS_KIB, "node_aware"},
    {CS_SERVES_REDUCE_SCATTERS, 2, INT64_MAX, "node_aware"},
    {CS_SERVES_REDUCE_SCATTERS, 1, INT64_MAX, "ordered"},
};

static bool can_serve(const cs_algorithm *algorithm, const cs_case *given)
{
    return algorithm->cost && cs_algorithm_can_serve(algorithm, given);
}

static const cs_algorithm *as_measured(const cs_case *given)
{
    const cs_algorithm *algorithm;
    for (size_t index = 0; index < CS_LENGTH(measured); index++) {
        if (!(measured[index].calls >> given->tunable & 1) || given->max_ppn < measured[index].least_ppn ||
            given->largest > measured[index].most_bytes)
            continue;
        for (int row = 0; (algorithm = cs_algorithm_at(row)); row++)
            if (can_serve(algorithm, given) && strcmp(algorithm->offer.name, measured[index].name) == 0)
                return algorithm;
    }
    return NULL;
}

static const cs_algorithm *as_modelled(const cs_case *given)
{
    const cs_algorithm *best = NULL, *algorithm;
    double least = cs_model_library(given) / cs_clear_win;
    for (int row = 0; (algorithm = cs_algorithm_at(row)); row++) {
        const double cost = can_serve(algorithm, given) ? algorithm->cost(given) : least;
        if (cost < least) {
            best = algorithm;
            least = cost;
        }
    }
    return best;
}

const cs_algorithm *cs_auto_choose(const cs_case *given)
{
    return given->ranks <= CS_MEASURED_RANKS ? as_measured(given) : as_modelled(given);
}
