#include "core/steps.h"

const cs_choice cs_choice_stopped = {"none", "a check stopped the call"};
const cs_choice cs_choice_wrong = {"library", "the ranks' arguments are wrong or do not agree"};
const cs_choice cs_choice_broken = {"library", "an earlier call on this communicator did not match"};
const cs_choice cs_choice_only_checked = {"library", "collshim only checks this call"};

void cs_step_prepare(cs_call *call)
{
    if (!call->described || !cs_may_move(call) || (call->own.flags & CS_FAULT))
        return;
    cs_device_look_for_runtimes();
    if (cs_touches_device_memory(call))
        call->own.flags |= CS_DEVICE_MEMORY;
    else
        cs_select_prepare(call);
}

cs_event cs_step_event(const cs_call_state *state, const cs_choice *choice)
{
    const cs_call *call = state->call;
    cs_event event = {.kind = call->arguments->kind,
                      .site = call->site,
                      .comm_stats = state->communicator->comm_stats ? state->communicator->comm_stats
                                                                    : cs_call_state_open_stats(state),

                      .choice = choice,
                      .checked = choice != &cs_choice_broken && cs_checks_are_on(),
                      .unchecked = call->unchecked,
                      .sent = call->send.bytes,
                      .received = call->receive.bytes,
                      .largest = (call->shape->traits & CS_TUNED) && !cs_team_is_inter(call->channel->team)
                                     ? call->agreed.largest
                                     : 0,
                      .in_place = call->agreed.flags & CS_IN_PLACE,
                      .blocks = call->send.blocks,
                      .first_peer = call->send.peers.first,
                      .block_count = call->send.count == call->send.peers.size && !call->arguments->file
                                         ? call->send.count
                                         : 0};
    cs_step_date(&event, state);
    return event;
}

int cs_step_raise(const cs_arguments *arguments, int error_class)
{
    if (arguments->file)
        PMPI_File_call_errhandler(arguments->file->handle, error_class);
    else
        PMPI_Comm_call_errhandler(arguments->comm, error_class);
    return error_class;
}
