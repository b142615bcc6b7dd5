#include "core/early/internode.h"

#include "base/memory.h"
#include "call/kept.h"
#include "call/lists.h"
#include "check/early_leave.h"
#include "core/early/down.h"
#include "core/early/offers.h"
#include "core/early/pair.h"
#include "core/early/up.h"

/* There is no vote, so such a rank has the library pack its blocks. */
enum { CANNOT_PACK = CS_NO_MEMORY | CS_UNDECODED | CS_DEVICE_MEMORY };

static const cs_early_plan *plan_of(cs_early_offers *offers, const cs_cached_call *cached,
                                    const cs_call *call)
{
    cs_cached_plan *known = &offers->plans[(uintptr_t)cached / sizeof *cached % CS_LENGTH(offers->plans)];
    if (known->source != cached || known->serial != cached->serial)
        *known = (cs_cached_plan){call == &cached->call && call->workspace ? cached : NULL, cached->serial,
                                  cs_select_early(call)};
    return &known->plan;
}

static bool has_entry_free(cs_early_call *early)
{
    cs_control_poll();
    cs_early_offers_judge(early->history, early->call, CS_OFFER_NOW);
    return early->history->judged + CS_EARLY_LEAD > early->number;
}

/* A member that has made a call has finished the one before it. */
static void enter(cs_early_call *early, uint32_t way)
{
    cs_early_history *history = early->history;
    const cs_call *call = early->call;
    cs_early_history_pass(history, call->channel->early.met);
    if (history->judged + CS_EARLY_LEAD <= early->number)
        CS_EARLY_WAIT(early, CS_WAIT_LIBRARY, CS_NO_MEMBER, has_entry_free(early));
    if (history->buffers && history->judged)
        cs_early_history_reclaim(history, history->judged - 1);
    cs_early_history_add(history, call);
    history->offers->own[early->number % CS_EARLY_LEAD] =
        (cs_lazy_sum){call->sequence, cs_header_by_member(&call->own), 1, CS_LAZY_MAY_LEAVE | way};
    history->offers->own[early->number % CS_EARLY_LEAD].header.announcement = 0;
    cs_early_count(call->channel, &call->own);
}

/* Where ranks never meet and never wait long, this keeps the lazy agreement ahead of the history's end. */
static void keep_up(cs_early_call *early)
{
    if (early->number % CS_CALLS_PER_LOOK || early->number < early->history->judged + CS_CALLS_TO_OFFER)
        return;
    cs_control_poll();
    cs_early_offers_judge(early->history, NULL, CS_OFFER_WHEN_DUE);
}

static cs_section head_of(const cs_call *call, const cs_early_plan *plan)
{
    const bool has_one_block = call->shape->family != CS_SCATTER && call->send.bytes;
    return (cs_section){.place = call->site->place,
                        .block = has_one_block ? cs_block_info_of(call->send.blocks)
                                               : (cs_block_info){.bytes = call->send.largest},
                        .sequence = (uint32_t)call->sequence,
                        .flags = call->own.flags,
                        .length = sizeof(cs_section),
                        .member = call->channel->team->member,
                        .root = call->root,
                        .count = (int32_t)call->vector.count,
                        .eager_bytes = plan->eager_bytes,
                        .kind = (uint16_t)call->arguments->kind,
                        .op = (uint8_t)call->op,
                        .all_meet = plan->all_meet};
}

/* Sets *head to the root's in a call that goes down, and else to this rank's. */
static void take_steps(cs_tree_call *tree, cs_call *moved, const cs_early_plan *plan, cs_section *head)
{
    cs_early_call *early = &tree->early;
    cs_call *call = early->call;
    CS_LIST_BLOCKS(call);
    enter(early, plan->all_meet ? CS_LAZY_CALLS_ALL : 0);
    cs_call_state_publish(early->state);
    cs_step_progress(call);
    if (!plan->all_meet || (call->own.flags & CS_FAULT))
        cs_pair_check_own(early);
    *head = head_of(call, plan);
    if (call->described) {
        while (!cs_workspace_reserve_messages(moved->workspace, 2 * (int64_t)CS_MESSAGE_SPACE))
            cs_await_memory();
        cs_asan_check(moved);
        if (cs_root_sends(call->shape))
            cs_early_down(tree, moved, head, cs_workspace_messages(moved->workspace));
        else
            cs_early_up(tree, moved, head, cs_workspace_messages(moved->workspace));
        cs_tree_complete(tree);
    }
    if (call->channel->node_group.size > 1)
        cs_early_finish(call->channel);
    if (head->all_meet)
        return;
    if (early->history->judged < early->number)
        cs_early_history_keep(early->history, early->state->cached);
    keep_up(early);
}

static void record(cs_call_state *state, const cs_early_plan *plan, const cs_section *head)
{
    cs_call *call = state->call;
    const bool is_root = head->root == call->channel->team->member, goes_down = cs_root_sends(call->shape);
    const int64_t largest = is_root && !goes_down ? call->receive.largest : head->block.bytes;
    const bool is_eager = largest <= head->eager_bytes;
    call->agreed.flags = head->flags & (CS_IN_PLACE | CS_OUT_OF_PLACE);
    call->agreed.largest = cs_hides_largest(call) ? 0 : largest;
    cs_event *event = cs_step_cached_event(state, (is_eager ? &plan->eager : &plan->direct)->choice);
    cs_event_set_left_early(event, is_eager && is_root == goes_down);
    cs_trace_record(event);
}

static bool leave(cs_call_state *state, cs_call *moved)
{
    cs_tree_call tree;
    cs_section head;
    tree.pending = 0;
    cs_early_call_begin(&tree.early, state);
    if (!state->call->described)
        tree.early.call = moved;
    const cs_early_plan *plan = plan_of(tree.early.history->offers, state->cached, tree.early.call);
    if (plan->skips_agreement)
        take_steps(&tree, moved, plan, &head);
    cs_early_history_unlock(tree.early.history);
    if (!plan->skips_agreement || head.all_meet)
        return false;
    record(state, plan, &head);
    return true;
}

/* The second description stands in for a first that has failed, and may find a fault. */
__attribute__((noinline)) static bool leave_with_opaque_types(cs_call_state *state)
{
    const cs_call *call = state->call;
    cs_kept_call *opaque = cs_call_make_opaque(call);
    cs_call *moved = &opaque->call;
    const uint32_t flags = call->own.flags | (moved->own.flags & CS_FAULT);
    if (!call->described) {
        cs_checksum(moved);
        cs_checksum_add_sequence(moved);
    }
    moved->own.flags = flags;
    while (!(moved->workspace = cs_workspace_lease()))
        cs_await_memory();
    const bool is_done = leave(state, moved);
    cs_workspace_return(moved->workspace);
    cs_opaque_call_free(opaque);
    return is_done;
}

/* The first such call on a communicator meets. From then on every member has a history. */
bool cs_may_leave_internode(const cs_call *call)
{
    cs_communicator *communicator = cs_communicator_of(call->channel);
    if (communicator->early_history)
        return call->channel->endpoints != NULL;
    cs_early_history_open(communicator);
    cs_site_use(call->site);
    return false;
}

bool cs_leave_internode(cs_call_state *state)
{
    cs_call *call = state->call;
    if ((call->own.flags & CANNOT_PACK) && !(call->own.flags & CS_FAULT))
        return leave_with_opaque_types(state);
    return leave(state, call);
}
