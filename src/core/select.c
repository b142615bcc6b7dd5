#include "core/select.h"

#include <pthread.h>
#include <stdlib.h>

#include "coll/table.h"

enum {
    BARS_ALL = CS_NO_MEMORY | CS_UNDECODED | CS_DEVICE_MEMORY | CS_OTHER_DATAREP | CS_ATOMIC_MODE |
               CS_SEQUENTIAL_MODE | CS_ON_NFS | CS_NOT_POSIX,
    MOST_ALGORITHMS = 32
};

/* By tunable, the rows that its rules can reach, up to a NULL. */
static const cs_algorithm *candidates[CS_TUNABLE_COUNT][MOST_ALGORITHMS + 1];

static bool rule_reaches(const cs_rule *rule, int row, cs_tunable tunable)
{
    return (rule->use == row || rule->use == CS_USE_AUTO) &&
           (cs_algorithm_at(row)->offer.serves >> tunable & 1);
}

static bool ends_every_search(const cs_rule *rule)
{
    return rule->use == CS_USE_LIBRARY && cs_rule_fits(rule, 0, 1, 1, false) &&
           cs_rule_fits(rule, INT64_MAX, INT32_MAX, INT32_MAX, true);
}

static bool is_candidate(int row, cs_tunable tunable)
{
    const cs_rules *list = &cs_settings->algorithms[tunable];
    for (int index = 0; index < list->count && !ends_every_search(&list->rules[index]); index++)
        if (rule_reaches(&list->rules[index], row, tunable))
            return true;
    return false;
}

void cs_select_start(void)
{
    for (cs_tunable tunable = 0; tunable < CS_TUNABLE_COUNT; tunable++) {
        int count = 0;
        for (int row = 0; row < MOST_ALGORITHMS && cs_algorithm_at(row); row++)
            if (is_candidate(row, tunable))
                candidates[tunable][count++] = cs_algorithm_at(row);
    }
}

bool cs_select_may_move(cs_tunable tunable)
{
    return candidates[tunable][0] != NULL;
}

void cs_select_prepare(cs_call *call)
{
    for (const cs_algorithm **candidate = candidates[call->shape->tunable]; *candidate; candidate++)
        (*candidate)->prepare(call);
}

static bool try_algorithm(cs_selection *selection, const cs_algorithm *algorithm, uint32_t flags)
{
    const uint32_t obstacles = flags & (algorithm->barred_by | BARS_ALL);
    if (!obstacles) {
        selection->algorithm = algorithm;
    } else if (!selection->passed_over) {
        selection->passed_over = algorithm;
        selection->obstacles = obstacles;
    }
    return !obstacles;
}

static bool try_rule(cs_selection *selection, const cs_rule *rule, cs_tunable tunable, uint32_t flags)
{
    selection->rule = rule;
    if (rule->use == CS_USE_LIBRARY)
        return true;
    if (rule->use != CS_USE_AUTO)
        return try_algorithm(selection, cs_algorithm_at(rule->use), flags);
    for (const cs_algorithm **candidate = candidates[tunable]; *candidate; candidate++)
        if (try_algorithm(selection, *candidate, flags) && !(flags & (*candidate)->avoided_under))
            break;
    return true;
}

static cs_selection apply_rules(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_rules *list = &cs_settings->algorithms[call->shape->tunable];
    uint32_t flags = call->agreed.flags;
    if (!(flags & CS_NOT_RIDING))
        flags &= ~(uint32_t)CS_NO_RING;
    cs_selection selection = {0};
    for (const cs_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (cs_rule_fits(rule, call->agreed.largest, team->size, team->nodes, flags & CS_IN_PLACE) &&
            try_rule(&selection, rule, call->shape->tunable, flags))
            break;
    return selection;
}

static const char *obstacle_text(uint64_t obstacles)
{
    static const struct {
        uint32_t flag;
        const char *text;
    } texts[] = {
        {CS_DEVICE_MEMORY, "a buffer may be GPU memory"},
        {CS_OTHER_DATAREP, "the view's datarep is not native"},
        {CS_ATOMIC_MODE, "the file is in atomic mode"},
        {CS_SEQUENTIAL_MODE, "the file is in sequential mode"},
        {CS_ON_NFS, "the file is on NFS, which needs the library's locks"},
        {CS_NOT_POSIX, "the file is not a regular one that every rank can open by a POSIX path"},
        {CS_UNDECODED, "a datatype could not be decoded"},
        {CS_NO_MEMORY | CS_NO_STAGING, "a rank has no memory for it"},
        {CS_VIEW_TURNS_BACK, "a view overlaps itself"},
        {CS_SEVERAL_NODES, "the ranks are on several nodes"},
        {CS_NO_SHARED_MEMORY | CS_NO_RING, "a rank has no shared memory, or none left under its cap"},
        {CS_SLOTS_TOO_SMALL, "an element is larger than a slot of shared memory"},
    };
    size_t index = 0;
    while (index + 1 < CS_LENGTH(texts) && !(obstacles & texts[index].flag))
        index++;
    return texts[index].text;
}

typedef struct wording {
    struct wording *next;
    cs_selection selection;
    cs_choice choice;
    char why[256];
} wording;

static void put_in_words(wording *entry)
{
    const cs_selection *selection = &entry->selection;
    int length = snprintf(entry->why, sizeof entry->why / 2, "%.100s%s", selection->rule->origin,
                          selection->rule->use == CS_USE_AUTO ? ": auto" : "");
    if (selection->passed_over)
        snprintf(entry->why + length, sizeof entry->why - (size_t)length, "; %s cannot serve: %s",
                 selection->passed_over->offer.name, obstacle_text(selection->obstacles));
    entry->choice =
        (cs_choice){selection->algorithm ? selection->algorithm->offer.name : "library", entry->why};
}

static const cs_choice *intern(const cs_selection *selection)
{
    static const cs_choice unknown = {"unknown", "no memory to record the choice"};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static wording *wordings;
    pthread_mutex_lock(&lock);
    wording *entry = wordings;
    while (entry && memcmp(&entry->selection, selection, sizeof *selection) != 0)
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry))) {
        entry->next = wordings;
        entry->selection = *selection;
        put_in_words(entry);
        wordings = entry;
    }
    pthread_mutex_unlock(&lock);
    return entry ? &entry->choice : &unknown;
}

void cs_select_afresh(const cs_call *call, cs_selection_memo *memo)
{
    const cs_selection selection = apply_rules(call);
    memo->flags = call->agreed.flags;
    memo->largest = call->agreed.largest;
    if (memo->choice && memcmp(&memo->selection, &selection, sizeof selection) == 0)
        return;
    memo->selection = selection;
    memo->choice = intern(&selection);
    for (int index = 0; selection.algorithm && index < CS_MAX_PARAMETERS; index++)
        memo->parameters[index] = selection.rule->use == CS_USE_AUTO
                                      ? selection.algorithm->offer.parameters[index].preset
                                      : selection.rule->parameters[index];
}
