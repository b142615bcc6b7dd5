#include "cli/bench/conditions.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "cli/command.h"
#include "coll/table.h"
#include "config/load.h"

/* The most that a rank's trace file takes for one of the benchmark's calls, and for all its other lines. */
enum { EVENT_BYTES = 480, METADATA_BYTES = 8 * CS_KIB };

static int count_nodes(const cs_sides *sides)
{
    const cs_real_calls *library = &sides->calls[CS_LIBRARY];
    MPI_Comm node = MPI_COMM_NULL;
    int place = 0;
    library->Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Comm_rank(node, &place);
    library->Comm_free(&node);
    int nodes = place == 0;
    sides->allreduce(MPI_IN_PLACE, &nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return nodes;
}

/* Keeps the first line, or what stands before its first comma: the rest is build details. */
static void name_mpi(char *name, size_t capacity)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    PMPI_Get_library_version(version, &length);
    snprintf(name, capacity, "%.*s", (int)strcspn(version, ",\n"), version);
    for (char *tab = strchr(name, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
}

static void name_cpu(char *name, size_t capacity)
{
    snprintf(name, capacity, "unknown");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[256];
    char model[128];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %127[^\n]", model) == 1) {
            snprintf(name, capacity, "%s", model);
            break;
        }
    fclose(file);
}

static bool read_config(cs_bench_conditions *conditions)
{
    char *error = NULL;
    cs_config *config = cs_config_load(getenv("COLLSHIM_CONFIG"), cs_algorithm_offer, &error);
    if (config) {
        conditions->config = json_incref(config->in_force);
        int64_t recording = cs_min(conditions->ranks, config->trace.max_ranks);
        if (config->trace.level == CS_TRACE_EVENTS && recording > 0)
            conditions->traced_calls =
                cs_max(0, config->trace.max_bytes / recording - METADATA_BYTES) / EVENT_BYTES;
    } else {
        cs_command_fail("%s", error ? error : "out of memory");
    }
    cs_config_free(config);
    free(error);
    return conditions->config != NULL;
}

bool cs_bench_conditions_find(cs_bench_conditions *conditions, const cs_sides *sides, bool self)
{
    *conditions = (cs_bench_conditions){.nodes = count_nodes(sides), .traced_calls = INT64_MAX};
    PMPI_Comm_rank(MPI_COMM_WORLD, &conditions->rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &conditions->ranks);
    name_mpi(conditions->mpi, sizeof conditions->mpi);
    name_cpu(conditions->cpu, sizeof conditions->cpu);
    if (conditions->rank == 0 && !self && !read_config(conditions))
        conditions->traced_calls = -1;
    sides->allreduce(MPI_IN_PLACE, &conditions->traced_calls, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD);
    return conditions->traced_calls >= 0;
}
