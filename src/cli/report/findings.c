#include "cli/report/findings.h"

#include <stdlib.h>

#include "cli/report/sites.h"
#include "cli/report/source.h"
#include "cli/report/value.h"

/* A new object: the finding's sites, each once. */
static json_t *sites_of(const json_t *finding)
{
    json_t *sites = json_object(), *line;
    size_t index;
    json_array_foreach (json_object_get(finding, "ranks"), index, line) {
        json_t *site = json_object_get(line, "site");
        char *key = cs_site_key("", site);
        json_object_set(sites, key, site);
        free(key);
    }
    return sites;
}

static char *key_of(const json_t *finding)
{
    json_t *parts = sites_of(finding), *site;
    const char *place;
    json_object_foreach (parts, place, site)
        json_object_set_new(parts, place, json_true());
    char *places = cs_required(json_dumps(parts, JSON_SORT_KEYS));
    char *key = cs_formatted("%s %s %s %s", cs_text_at(finding, "code"), cs_text_at(finding, "severity"),
                             cs_text_at(finding, "call"), places);
    free(places);
    json_decref(parts);
    return key;
}

void cs_findings_add(json_t *merged, const json_t *findings, size_t run)
{
    size_t index;
    json_t *finding;
    json_array_foreach (findings, index, finding) {
        char *key = key_of(finding);
        json_t *first = json_object_get(merged, key);
        if (first) {
            cs_add_count(first, "count", cs_count_at(finding, "count"));
        } else {
            json_object_set(merged, key, first = finding);
            json_object_set_new(first, "runs", json_array());
        }
        json_t *runs = json_object_get(first, "runs");
        const json_t *latest = json_array_get(runs, json_array_size(runs) - 1);
        if (!latest || json_integer_value(latest) != (json_int_t)run)
            json_array_append_new(runs, json_integer((json_int_t)run));
        free(key);
    }
}

static double by_severity(const json_t *finding)
{
    return cs_text_is(finding, "severity", "error");
}

json_t *cs_findings_list(json_t *merged, const char *root)
{
    json_t *list = cs_heaviest_first(merged, by_severity), *finding, *site;
    size_t index;
    json_array_foreach (list, index, finding) {
        json_t *sites = sites_of(finding), *sources = json_array();
        const char *key;
        json_object_foreach (sites, key, site)
            json_array_append_new(sources, cs_source_excerpt(site, root));
        json_object_set_new(finding, "sources", sources);
        json_decref(sites);
    }
    return list;
}
