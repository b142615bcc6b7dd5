/* A closed ledger joins an earlier one of the same members and name. Freeing is collective, so all members
 * fold alike. Only the bound may strike some members and not others; the summary notices by counting the
 * members that an entry has heard from, and lists no matrix with rows missing.
 */
#include "trace/ledger.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "trace/output.h"
#include "trace/totals.h"

static cs_ledger *open_ledgers;
static cs_ledger *closed_ledgers[CS_MAX_CLOSED_LEDGERS]; /* chains, by likeness */
static int closed_count;

/* For what is past the bound or without memory: as a first member, and as any other. They have no row. */
static cs_ledger spare[2] = {{.member = 0, .is_announced = true}, {.member = 1, .is_announced = true}};

static cs_ledger *spare_for(int member)
{
    return &spare[member != 0];
}

static int side_of(const cs_ledger *ledger)
{
    return (int)cs_divide_up(ledger->size, ledger->group_size);
}

cs_ledger *cs_ledgers_open(const cs_ledger_heading *heading)
{
    cs_ledger *ledger = malloc(sizeof *ledger);
    if (!ledger) {
        spare_for(heading->member)->handles++;
        return spare_for(heading->member);
    }
    *ledger = (cs_ledger){.id = heading->id,
                          .size = heading->size,
                          .member = heading->member,
                          .group_size = (int)cs_divide_up(heading->size, CS_MAX_MATRIX_SIDE),
                          .first_group = heading->first_group,
                          .nodes = heading->nodes,
                          .is_file = heading->is_file,
                          .handles = 1,
                          .members = (uint64_t)heading->first_group,
                          .next = open_ledgers};
    for (int member = 0; member < heading->size; member++)
        ledger->members = cs_mix(ledger->members, (uint64_t)heading->world_ranks[member]);
    for (int group = 0; group < side_of(ledger); group++)
        ledger->world_ranks[group] = heading->world_ranks[(ptrdiff_t)group * ledger->group_size];
    cs_ledgers_rename(ledger, heading->name);
    if (open_ledgers)
        open_ledgers->previous = ledger;
    open_ledgers = ledger;
    return ledger;
}

void cs_ledgers_rename(cs_ledger *ledger, const char *name)
{
    if (ledger == spare_for(ledger->member))
        return;
    snprintf(ledger->name, sizeof ledger->name, "%s", name);
    ledger->is_announced = false;
}

void cs_ledger_enter_groups(cs_ledger *ledger, const cs_event *event)
{
    for (int index = 0, group = event->first_peer / ledger->group_size; index < event->block_count; group++) {
        int64_t end =
            cs_min(event->block_count, (int64_t)(group + 1) * ledger->group_size - event->first_peer);
        for (; index < end; index++)
            ledger->row[group] += event->blocks[index].bytes;
    }
}

static void fold(cs_ledger *into, cs_ledger *ledger)
{
    if (ledger->id < into->id)
        into->id = ledger->id;
    cs_count_add(&into->calls, ledger->calls);
    into->sent += ledger->sent;
    into->handles += ledger->handles;
    for (int group = 0; group < side_of(ledger); group++)
        into->row[group] += ledger->row[group];
    free(ledger);
}

void cs_ledgers_close(cs_ledger *ledger)
{
    if (ledger == spare_for(ledger->member))
        return;
    *(ledger->previous ? &ledger->previous->next : &open_ledgers) = ledger->next;
    if (ledger->next)
        ledger->next->previous = ledger->previous;

    ledger->likeness = cs_mix(ledger->members, cs_hash_text(ledger->name));
    cs_ledger **chain = &closed_ledgers[ledger->likeness % CS_MAX_CLOSED_LEDGERS];
    cs_ledger *alike = *chain;
    while (alike && alike->likeness != ledger->likeness)
        alike = alike->next;
    if (alike || closed_count == CS_MAX_CLOSED_LEDGERS) {
        fold(alike ? alike : spare_for(ledger->member), ledger);
        return;
    }
    ledger->next = *chain;
    *chain = ledger;
    closed_count++;
}

json_t *cs_ledger_heading_json(const cs_ledger *ledger)
{
    return json_pack("{so so si si so* so*}", "id", cs_id_json(ledger->id), "name",
                     cs_text_json(ledger->name), "size", ledger->size, "nodes", ledger->nodes, "first_group",
                     ledger->first_group < ledger->size ? json_integer(ledger->first_group) : NULL, "file",
                     ledger->is_file ? json_true() : NULL);
}

static json_t *counts_json(const cs_ledger *ledger)
{
    cs_count handles = {ledger->handles, ledger->member == 0 ? ledger->handles : 0};
    return json_pack("{so so sI}", "calls", cs_count_json(ledger->calls), "handles", cs_count_json(handles),
                     "sent", (json_int_t)ledger->sent);
}

static json_t *ledger_json(const cs_ledger *ledger)
{
    json_t *world_ranks = json_array();
    json_t *row = json_array();
    for (int group = 0; group < side_of(ledger); group++) {
        json_array_append_new(world_ranks, json_integer(ledger->world_ranks[group]));
        json_array_append_new(row, json_integer(ledger->row[group]));
    }
    json_t *about = cs_ledger_heading_json(ledger);
    json_object_set_new(about, "group_size", json_integer(ledger->group_size));
    json_object_set_new(about, "world_ranks", world_ranks);
    char own_group[16];
    snprintf(own_group, sizeof own_group, "%d", ledger->member / ledger->group_size);
    json_t *entry = counts_json(ledger);
    json_object_set_new(entry, "about", about);
    json_object_set_new(entry, "members", json_integer(1));
    json_object_set_new(entry, "rows", json_pack("{so}", own_group, row));
    return entry;
}

static void add_chain(json_t *communicators, const cs_ledger *ledger)
{
    for (; ledger; ledger = ledger->next) {
        char key[40];
        snprintf(key, sizeof key, "%016" PRIx64 "%016" PRIx64, ledger->id, ledger->members);
        cs_totals_add(communicators, key, ledger_json(ledger));
    }
}

json_t *cs_ledgers_json(void)
{
    json_t *communicators = json_object();
    add_chain(communicators, open_ledgers);
    for (int i = 0; i < CS_MAX_CLOSED_LEDGERS; i++)
        add_chain(communicators, closed_ledgers[i]);
    for (size_t i = 0; i < CS_LENGTH(spare); i++)
        if (spare[i].handles > 0)
            cs_totals_add(communicators, CS_OTHERS, counts_json(&spare[i]));
    return communicators;
}
