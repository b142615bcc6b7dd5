/* A config, as a file and as the text of COLLSHIM_CONFIG, with the files that it may extend. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "config/load.h"
#include "fuzz.h"

const char *const input_names[] = {"config.json", "base.json", "site/site.json", NULL};

enum {
    EXCHANGES = 1 << CS_TUNE_ALLTOALL | 1 << CS_TUNE_ALLTOALLV | 1 << CS_TUNE_ALLTOALLW,
    REDUCTIONS = 1 << CS_TUNE_REDUCE_SCATTER | 1 << CS_TUNE_REDUCE_SCATTER_BLOCK,
};

/* Each shape of row that the table of algorithms has. */
static const cs_offer offers[] = {
    {.name = "shared_memory", .serves = EXCHANGES, .help = ""},
    {.name = "shared_memory", .serves = REDUCTIONS, .help = ""},
    {"windowed", EXCHANGES, "", {{"window", 1, 64, 8, ""}}},
    {"two_phase",
     1 << CS_TUNE_FILE_WRITE,
     "",
     {{"aggregators", 0, INT32_MAX, 0, ""}, {"bytes", 1, INT64_MAX, 4, ""}}},
};

static const cs_offer *catalogue(int index)
{
    return (size_t)index < CS_LENGTH(offers) ? &offers[index] : NULL;
}

/* What world rank 0 has accepted, every rank must be able to use. */
static void require_usable(const char *resolved)
{
    cs_config *config = cs_config_parse(resolved, catalogue);
    REQUIRE(config && config->check.stall_seconds > 0 && config->transport.pretend_nodes > 0);
    for (int call = 0; call < CS_TUNABLE_COUNT; call++) {
        const cs_rules *rules = &config->algorithms[call];
        REQUIRE(rules->count > 0 && cs_rule_fits(&rules->rules[rules->count - 1], INT64_MAX, 1, 1, true));
        for (const cs_rule *rule = rules->rules; rule < rules->rules + rules->count; rule++)
            REQUIRE(*rule->origin && (rule->use < 0 || (catalogue(rule->use)->serves >> call & 1)));
    }
    cs_config_free(config);
    char *error = NULL, *again = cs_config_resolve(resolved, catalogue, &error);
    REQUIRE(again && strcmp(again, resolved) == 0);
    free(again);
}

static void resolve(const char *source)
{
    char *error = NULL, *resolved = cs_config_resolve(source, catalogue, &error);
    REQUIRE(!resolved != !error);
    if (resolved) {
        require_usable(resolved);
    } else {
        require_plain_text(error, strlen(error));
        REQUIRE(strcmp(error, "COLLSHIM_CONFIG: out of memory") != 0);
    }
    free(resolved);
    free(error);
}

void read_input(const char *directory)
{
    (void)directory;
    resolve("config.json");
    FILE *file = fopen("config.json", "re");
    if (!file)
        return;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) > 0)
        resolve(text);
    free(text);
    fclose(file);
}
