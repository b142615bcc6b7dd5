#include "cli/tune/candidate.h"

#include <inttypes.h>
#include <string.h>

#include "coll/table.h"
#include "config/rules.h"

static int parameter_count(const cs_candidate *candidate)
{
    return candidate->use < 0 ? 0 : cs_offer_parameter_count(cs_algorithm_offer(candidate->use));
}

static const cs_parameter *parameter_at(const cs_candidate *candidate, int index)
{
    return &cs_algorithm_offer(candidate->use)->parameters[index];
}

cs_candidate cs_candidate_of(int use)
{
    cs_candidate candidate = {.use = use};
    for (int i = 0; i < parameter_count(&candidate); i++)
        candidate.parameters[i] = parameter_at(&candidate, i)->preset;
    return candidate;
}

bool cs_candidates_are_equal(const cs_candidate *one, const cs_candidate *other)
{
    return one->use == other->use && memcmp(one->parameters, other->parameters, sizeof one->parameters) == 0;
}

const char *cs_candidate_algorithm(const cs_candidate *candidate)
{
    if (candidate->use == CS_USE_FORMER)
        return "the former rules";
    if (candidate->use < 0)
        return candidate->use == CS_USE_AUTO ? "auto" : "library";
    return cs_algorithm_offer(candidate->use)->name;
}

cs_candidate_name cs_name_candidate(const cs_candidate *candidate)
{
    cs_candidate_name name;
    snprintf(name.text, sizeof name.text, "%s", cs_candidate_algorithm(candidate));
    for (int i = 0; i < parameter_count(candidate); i++) {
        const size_t length = strlen(name.text);
        if (candidate->parameters[i] != parameter_at(candidate, i)->preset)
            snprintf(name.text + length, sizeof name.text - length, " %s=%" PRId64,
                     parameter_at(candidate, i)->name, candidate->parameters[i]);
    }
    return name;
}

json_t *cs_candidate_into_rule(const cs_candidate *candidate, json_t *rule)
{
    int failures = json_object_set_new(rule, "use", json_string(cs_candidate_algorithm(candidate)));
    for (int i = 0; i < parameter_count(candidate); i++)
        if (candidate->parameters[i] != parameter_at(candidate, i)->preset)
            failures += json_object_set_new(rule, parameter_at(candidate, i)->name,
                                            json_integer(candidate->parameters[i]));
    if (failures == 0)
        return rule;
    json_decref(rule);
    return NULL;
}

/* A preset of 0 leaves the number to the algorithm, and so gives no scale. */
void cs_parameter_values(const cs_parameter *parameter, int ranks, int nodes, int64_t values[CS_MOST_VALUES])
{
    const bool is_size = strstr(parameter->name, "bytes");
    const int64_t middle = parameter->preset ? parameter->preset : cs_min(CS_MIB, parameter->most / 4);
    const int64_t around[] = {middle * 4, middle / 4, middle * 2, middle / 2, middle * 16, middle / 16};
    const int64_t by_shape[] = {nodes, ranks, 1, 2 * (int64_t)nodes, ranks / 2, nodes / 2};
    for (int i = 0; i < CS_MOST_VALUES; i++) {
        const int64_t value = parameter->preset || is_size ? around[i] : cs_min(by_shape[i], ranks);
        values[i] = cs_max(parameter->least, cs_min(value, parameter->most));
    }
}
