#include "cli/tune/entrant.h"

#include <inttypes.h>
#include <string.h>

#include "coll/table.h"
#include "config/rules.h"

static int parameter_count(const cs_entrant *entrant)
{
    return entrant->use < 0 ? 0 : cs_offer_parameter_count(cs_algorithm_offer(entrant->use));
}

static const cs_parameter *parameter_at(const cs_entrant *entrant, int index)
{
    return &cs_algorithm_offer(entrant->use)->parameters[index];
}

cs_entrant cs_entrant_of(int use)
{
    cs_entrant entrant = {.use = use};
    for (int i = 0; i < parameter_count(&entrant); i++)
        entrant.parameters[i] = parameter_at(&entrant, i)->preset;
    return entrant;
}

bool cs_entrants_are_equal(const cs_entrant *one, const cs_entrant *other)
{
    return one->use == other->use && memcmp(one->parameters, other->parameters, sizeof one->parameters) == 0;
}

const char *cs_entrant_algorithm(const cs_entrant *entrant)
{
    if (entrant->use == CS_USE_FORMER)
        return "the former rules";
    if (entrant->use < 0)
        return entrant->use == CS_USE_AUTO ? "auto" : "library";
    return cs_algorithm_offer(entrant->use)->name;
}

cs_entrant_name cs_name_entrant(const cs_entrant *entrant)
{
    cs_entrant_name name;
    snprintf(name.text, sizeof name.text, "%s", cs_entrant_algorithm(entrant));
    for (int i = 0; i < parameter_count(entrant); i++) {
        const size_t length = strlen(name.text);
        if (entrant->parameters[i] != parameter_at(entrant, i)->preset)
            snprintf(name.text + length, sizeof name.text - length, " %s=%" PRId64,
                     parameter_at(entrant, i)->name, entrant->parameters[i]);
    }
    return name;
}

json_t *cs_entrant_into_rule(const cs_entrant *entrant, json_t *rule)
{
    int failures = json_object_set_new(rule, "use", json_string(cs_entrant_algorithm(entrant)));
    for (int i = 0; i < parameter_count(entrant); i++)
        if (entrant->parameters[i] != parameter_at(entrant, i)->preset)
            failures += json_object_set_new(rule, parameter_at(entrant, i)->name,
                                            json_integer(entrant->parameters[i]));
    if (failures == 0)
        return rule;
    json_decref(rule);
    return NULL;
}

/* A preset of 0 leaves the number to the algorithm, and so gives no scale. */
void cs_parameter_values(const cs_parameter *parameter, int ranks, int nodes, int64_t values[CS_MOST_VALUES])
{
    const bool is_size = strstr(parameter->name, "bytes");
    const int64_t middle = parameter->preset ? parameter->preset : CS_MIB;
    const int64_t around[] = {middle * 4, middle / 4, middle * 2, middle / 2, middle * 16, middle / 16};
    const int64_t by_shape[] = {nodes, ranks, 1, 2 * (int64_t)nodes, ranks / 2, nodes / 2};
    for (int i = 0; i < CS_MOST_VALUES; i++) {
        const int64_t value = parameter->preset || is_size ? around[i] : cs_min(by_shape[i], ranks);
        values[i] = cs_max(parameter->least, cs_min(value, parameter->most));
    }
}
