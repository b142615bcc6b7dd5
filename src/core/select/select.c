#include "core/select/select.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "coll/auto.h"
#include "coll/eager/combine.h"
#include "core/select/announcement.h"

enum { BARS_ALL = CS_NO_MEMORY | CS_UNDECODED | CS_DEVICE_MEMORY | CS_FILE_OBSTACLES };

/* By tunable, the rows that its rules can reach, up to a NULL. */
static const cs_algorithm *candidates[CS_TUNABLE_COUNT][CS_MOST_ALGORITHMS + 1];

/* And their `prepare` functions, each once. */
typedef void preparation(cs_call *call);
static preparation *preparations[CS_TUNABLE_COUNT][CS_MOST_ALGORITHMS + 1];

uint64_t cs_select_started, cs_movable_tunables;
_Static_assert(CS_TUNABLE_COUNT <= 64, "each has a bit");

static bool rule_reaches(const cs_rule *rule, int row, cs_tunable tunable)
{
    const cs_algorithm *algorithm = cs_algorithm_at(row);
    const bool is_automatic = algorithm->is_preferred || algorithm->cost;
    return (rule->use == row || (rule->use == CS_USE_AUTO && is_automatic)) &&
           (algorithm->offer.serves >> tunable & 1);
}

static bool ends_every_search(const cs_rule *rule)
{
    return rule->use == CS_USE_LIBRARY && rule->nonblocking.most && cs_rule_fits(rule, 0, 1, 1, false) &&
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

static void add_preparation(preparation **list, preparation *prepare)
{
    while (*list && *list != prepare)
        list++;
    *list = prepare;
}

void cs_select_start(void)
{
    cs_select_started = cs_ticks();
    cs_movable_tunables = 0;
    memset(candidates, 0, sizeof candidates);
    memset(preparations, 0, sizeof preparations);
    for (cs_tunable tunable = 0; tunable < CS_TUNABLE_COUNT; tunable++) {
        int count = 0;
        for (int row = 0; cs_algorithm_at(row); row++) {
            if (!is_candidate(row, tunable))
                continue;
            cs_movable_tunables |= UINT64_C(1) << tunable;
            candidates[tunable][count++] = cs_algorithm_at(row);
            add_preparation(preparations[tunable], cs_algorithm_at(row)->prepare);
        }
    }
}

/* Whether the rules may take an eager algorithm once the largest block is known, which is no less than this
 * rank's. */
static bool may_choose_eager(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_rules *list = &cs_settings->algorithms[call->shape->tunable];
    cs_case least = cs_case_of(call, &call->own);
    for (const cs_rule *rule = list->rules; rule < list->rules + list->count; rule++) {
        cs_case fitting = least;
        fitting.largest = cs_max(least.largest, rule->block_bytes.least);
        if (fitting.largest > CS_MOST_PAYLOAD_BYTES ||
            !cs_rule_fits(rule, fitting.largest, team->size, team->nodes, call->in_place))
            continue;
        if (rule->use == CS_USE_AUTO ? cs_algorithm_is_eager(cs_auto_choose(&fitting))
                                     : rule->use >= 0 && cs_algorithm_is_eager(cs_algorithm_at(rule->use)))
            return true;
        if (fitting.largest == least.largest &&
            (rule->use < 0 || cs_algorithm_can_serve(cs_algorithm_at(rule->use), &fitting)))
            least.largest = cs_min(rule->block_bytes.most, CS_MOST_PAYLOAD_BYTES) + 1;
    }
    return false;
}

/* Every order of the operands gives these the same bits. The libraries' sums of shorter integers may
 * saturate, and some compare unsigned ones as signed. */
static bool is_exact(const cs_call *call)
{
    return !(call->shape->traits & CS_REDUCES) ||
           (call->vector.bytes && call->kernel &&
            (call->vector.type->number == CS_NUMBER_INT32 || call->vector.type->number == CS_NUMBER_INT64));
}

/* The longest block with which nothing can beat an eager call, since every algorithm pays for the agreement.
 * Between nodes such blocks add about a packet to a leader's message. */
static int64_t unbeaten_bytes(const cs_call *call)
{
    enum { PACKET_BYTES = 2 * CS_KIB };
    const cs_channel *channel = call->channel;
    if (channel->is_intranode)
        return CS_EAGER_BYTES;
    if (!call->is_eager_by_default)
        return -1;
    const bool carries_one_block = call->shape->family == CS_BROADCAST || cs_can_combine(call);
    return carries_one_block ? PACKET_BYTES : PACKET_BYTES / channel->team->size / channel->node_map.max_ppn;
}

static bool may_adapt(const cs_call *call)
{
    const cs_channel *channel = call->channel;
    return cs_settings->adapt && !cs_settings->check.results && channel->team->size > 1 &&
           !cs_team_is_inter(channel->team) && call->shape->send && !call->arguments->file &&
           !(call->shape->traits & CS_NONBLOCKING) && is_exact(call);
}

static bool a_rule_asks_for_eager(cs_tunable tunable)
{
    const cs_rules *list = &cs_settings->algorithms[tunable];
    for (const cs_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (rule->use >= 0 && cs_algorithm_is_eager(cs_algorithm_at(rule->use)))
            return true;
    return false;
}

void cs_select_prepare(cs_call *call)
{
    for (preparation **prepare = preparations[call->shape->tunable]; *prepare; prepare++)
        (*prepare)(call);
    const bool may = may_adapt(call);
    call->optional_copy_in =
        may && !call->channel->is_intranode && !a_rule_asks_for_eager(call->shape->tunable) ? call->copy_in
                                                                                            : NULL;
    /* Between nodes, send the payload with the header only if an eager algorithm can still be chosen. */
    if (call->copy_in && !call->channel->is_intranode && call->own.largest && !may_choose_eager(call)) {
        call->copy_in = NULL;
        call->own.flags |= CS_NOT_EAGER;
    }
    call->is_eager_by_default = call->copy_in != NULL;
    call->adapts_above = may ? unbeaten_bytes(call) : INT64_MAX;
    call->adapts = cs_max(call->send.largest, call->receive.largest) > call->adapts_above;
}

static double cost_as_candidate(const cs_call *call, const cs_algorithm *algorithm)
{
    cs_case given = cs_case_of(call, &call->agreed);
    given.flags &= ~(uint32_t)CS_NOT_EAGER;
    if (!algorithm->cost || call->channel->is_intranode || !cs_algorithm_can_serve(algorithm, &given) ||
        (cs_algorithm_is_eager(algorithm) && !call->optional_copy_in))
        return INFINITY;
    return algorithm->cost(&given);
}

int cs_select_candidates(const cs_call *call, const cs_algorithm *taken, int *uses, int most)
{
    double costs[CS_MOST_ALGORITHMS];
    int rows = 0, count = 1;
    uses[0] = CS_USE_LIBRARY;
    for (const cs_algorithm *algorithm; (algorithm = cs_algorithm_at(rows)); rows++) {
        uses[0] = algorithm == taken ? rows : uses[0];
        costs[rows] = algorithm == taken ? INFINITY : cost_as_candidate(call, algorithm);
    }
    if ((call->agreed.flags & BARS_ALL) || !((call->agreed.flags & CS_NOT_EAGER) || call->optional_copy_in))
        return count;
    if (taken)
        uses[count++] = CS_USE_LIBRARY;
    while (count < most) {
        int cheapest = 0;
        for (int row = 1; row < rows; row++)
            cheapest = costs[row] < costs[cheapest] ? row : cheapest;
        if (!rows || isinf(costs[cheapest]))
            break;
        costs[cheapest] = INFINITY;
        uses[count++] = cheapest;
    }
    return count;
}

static bool try_algorithm(cs_selection *selection, const cs_algorithm *algorithm, const cs_case *given)
{
    const uint32_t obstacles = given->flags & (algorithm->barred_by | BARS_ALL);
    const char *refusal = !obstacles && algorithm->refusal ? algorithm->refusal(given) : NULL;
    if (!obstacles && !refusal) {
        selection->algorithm = algorithm;
        return true;
    }
    if (!selection->passed_over) {
        selection->passed_over = algorithm;
        selection->obstacles = obstacles;
        selection->refusal = refusal;
    }
    return false;
}

static void try_auto(cs_selection *selection, const cs_case *given)
{
    bool modelled = false;
    const cs_algorithm *eager = NULL;
    for (const cs_algorithm **candidate = candidates[given->tunable]; *candidate; candidate++) {
        modelled |= (*candidate)->cost != NULL;
        eager = cs_algorithm_is_eager(*candidate) ? *candidate : eager;
        if ((*candidate)->is_preferred && try_algorithm(selection, *candidate, given) &&
            !(given->flags & (*candidate)->avoided_under))
            return;
    }
    if (selection->algorithm || !modelled || (given->flags & BARS_ALL))
        return;
    /* Eager payloads have arrived, and nothing else could be cheaper. */
    selection->algorithm = given->flags & CS_NOT_EAGER ? cs_auto_choose(given) : eager;
    if (!selection->algorithm)
        selection->remark = given->flags & CS_NO_STAGING ? "a rank has no memory for messages"
                                                         : "the cost model gives no clear win";
}

/* Where the payloads were eager, they have arrived, and their senders may have left. */
static bool try_announced(cs_selection *selection, const cs_case *given, cs_announced announced)
{
    const cs_algorithm *algorithm = announced.algorithm;
    if (!announced.is_made || (given->flags & BARS_ALL) ||
        cs_algorithm_is_eager(algorithm) == (bool)(given->flags & CS_NOT_EAGER) ||
        (algorithm && !cs_algorithm_can_serve(algorithm, given)))
        return false;
    selection->algorithm = algorithm;
    selection->remark = announced.is_trial ? "adapt is trying it" : "adapt found it faster";
    return true;
}

static bool try_rule(cs_selection *selection, const cs_rule *rule, const cs_case *given,
                     const cs_header *agreed)
{
    selection->rule = rule;
    if (rule->use == CS_USE_AUTO && !try_announced(selection, given, cs_announced_for(agreed))) {
        try_auto(selection, given);
        if (agreed->announcement & CS_WITHHELD_BIT)
            selection->remark = "adapt is changing algorithms";
    }
    return rule->use < 0 || try_algorithm(selection, cs_algorithm_at(rule->use), given);
}

static cs_selection apply_rules(const cs_call *call)
{
    const cs_team *team = call->channel->team;
    const cs_rules *list = &cs_settings->algorithms[call->shape->tunable];
    const cs_case given = cs_case_of(call, &call->agreed);
    cs_selection selection = {.rule = list->rules};
    for (const cs_rule *rule = list->rules; rule < list->rules + list->count; rule++)
        if (cs_rule_fits_form(rule, given.largest, team->size, team->nodes, given.flags & CS_IN_PLACE,
                              call->shape->traits & CS_NONBLOCKING) &&
            try_rule(&selection, rule, &given, &call->agreed))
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
        {CS_NOT_POSIX, "the name is no POSIX path to a regular file whose size can be trusted"},
        {CS_OTHER_FILES, "the ranks may have opened different files"},
        {CS_NO_DESCRIPTOR, "the library has its own driver for the file, or its descriptor is not known"},
        {CS_VIEW_MISPLACED, "the library places a view's bytes differently from the standard"},
        {CS_LOCKED_OUT, "another lock, or a nonblocking access, keeps a rank from locking its range"},
        {CS_NO_AGGREGATION, "a hint turns collective buffering off"},
        {CS_UNDECODED, "a datatype could not be decoded"},
        {CS_NO_MEMORY | CS_NO_STAGING, "a rank has no memory for it"},
        {CS_VIEW_OVERLAPS, "a view overlaps itself"},
        {CS_SEVERAL_NODES, "the ranks are on several nodes"},
        {CS_NO_SINGLE_COPY, "a block has holes, or the kernel forbids reading another rank's memory"},
        {CS_NOT_COMMUTATIVE, "the operation is not commutative"},
        {CS_NOT_EAGER, "a rank's blocks are too large to be eager"},
        {CS_NO_SHARED_MEMORY | CS_NO_FIFO, "a rank has no shared memory, or none left under its cap"},
        {CS_SLOTS_TOO_SMALL, "an element is larger than a slot of shared memory, or ranks outnumber slots"},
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
    char why[320];
} wording;

static void put_in_words(wording *entry)
{
    const cs_selection *selection = &entry->selection;
    int length = snprintf(entry->why, sizeof entry->why / 2, "%.100s%s", selection->rule->origin,
                          selection->rule->use == CS_USE_AUTO ? ": auto" : "");
    if (selection->passed_over)
        length += snprintf(entry->why + length, sizeof entry->why - (size_t)length,
                           "; %.20s cannot serve: %.80s", selection->passed_over->offer.name,
                           selection->refusal ? selection->refusal : obstacle_text(selection->obstacles));
    if (selection->remark)
        snprintf(entry->why + length, sizeof entry->why - (size_t)length, "; %s", selection->remark);
    entry->choice =
        (cs_choice){selection->algorithm ? selection->algorithm->offer.name : "library", entry->why};
}

static bool is_same(const cs_selection *a, const cs_selection *b)
{
    return a->rule == b->rule && a->algorithm == b->algorithm && a->passed_over == b->passed_over &&
           a->obstacles == b->obstacles && a->refusal == b->refusal && a->remark == b->remark;
}

static const cs_choice *intern(const cs_selection *selection)
{
    static const cs_choice unknown = {"unknown", "no memory to record the choice"};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static wording *wordings;
    pthread_mutex_lock(&lock);
    wording *entry = wordings;
    while (entry && !is_same(&entry->selection, selection))
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry))) {
        entry->selection = *selection;
        put_in_words(entry);
        LL_PREPEND(wordings, entry);
    }
    pthread_mutex_unlock(&lock);
    return entry ? &entry->choice : &unknown;
}

void cs_select_adopt(cs_cached_selection *cached, const cs_selection *made)
{
    const cs_selection selection = *made;
    if (cached->choice && is_same(&cached->selection, &selection))
        return;
    cached->selection = selection;
    cached->choice = intern(&selection);
    for (int index = 0; selection.algorithm && index < CS_MAX_PARAMETERS; index++)
        cached->parameters[index] = selection.rule->use == CS_USE_AUTO
                                        ? selection.algorithm->offer.parameters[index].preset
                                        : selection.rule->parameters[index];
}

void cs_select_afresh(const cs_call *call, cs_cached_selection *cached)
{
    const cs_selection selection = apply_rules(call);
    cached->flags = call->agreed.flags;
    cached->announced = call->agreed.announcement & CS_CHOICE_MASK;
    cached->largest = call->agreed.largest;
    cs_select_adopt(cached, &selection);
}
