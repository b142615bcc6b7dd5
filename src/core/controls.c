#include "core/controls.h"

#include <stdlib.h>

#include "coll/table.h"
#include "core/memo.h"
#include "trace/tally.h"

#pragma weak collshim_take_controls

/* Kept for good, since selections and the trace tell rules apart by address. */
typedef struct variant {
    struct variant *next;
    cs_config settings; /* those that the job began with, but for the rules */
    char text[];
} variant;

static variant *variants;

static variant *add_variant(const char *text)
{
    char *error = NULL;
    cs_config *parsed = cs_config_load(text, cs_algorithm_offer, &error);
    const size_t bytes = strlen(text) + 1;
    variant *added = parsed ? malloc(sizeof *added + bytes) : NULL;
    if (added) {
        added->next = variants;
        added->settings = *cs_settings;
        memcpy(added->settings.algorithms, parsed->algorithms, sizeof parsed->algorithms);
        memset(parsed->algorithms, 0, sizeof parsed->algorithms);
        memcpy(added->text, text, bytes);
        variants = added;
    }
    cs_config_free(parsed);
    free(error);
    return added;
}

/* A memo holds what the former rules prepared and selected. One thread has one workspace. */
static bool forget_memos(void)
{
    cs_workspace *workspace = cs_workspace_lease();
    if (!workspace)
        return false;
    cs_memo *memos = workspace->memos.start;
    for (int room = 0; memos && room < CS_WORKSPACE_ROOMS; room++)
        cs_memo_forget(&memos[room]);
    cs_workspace_return(workspace);
    return true;
}

static bool use_rules(const char *config)
{
    variant *wanted = variants;
    while (wanted && strcmp(wanted->text, config) != 0)
        wanted = wanted->next;
    if (!wanted)
        wanted = add_variant(config);
    if (!wanted || !forget_memos())
        return false;
    cs_settings = &wanted->settings;
    cs_select_start();
    return true;
}

void cs_controls_offer(void)
{
    static cs_controls controls = {
        .version = PACKAGE_VERSION, .use_rules = use_rules, .served = cs_tallies_served};
    controls.node_of = cs_world.node_of;
    if (collshim_take_controls)
        collshim_take_controls(&controls);
}
