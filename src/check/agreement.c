/* The rules on what all ranks must say alike: the call, its root, its operation, whether it is in place, and
 * the common part of a file view.
 */
#include <inttypes.h>

#include "call/access.h"
#include "check/hints.h"
#include "check/rule.h"
#include "datatype/kernel.h"

typedef bool differs(const cs_inquiry *inquiry, int member, int reference);

/* Two members that disagree, and how many more differ from the first. */
typedef struct {
    int first, second, more;
    bool involved; /* this rank is one of the two */
    int order;
} dispute;

static bool find_dispute(const cs_inquiry *inquiry, differs *test, int reference, dispute *found)
{
    *found = (dispute){.first = reference, .second = -1, .more = -1};
    for (int member = inquiry->team->size - 1; member >= 0; member--) {
        if (test(inquiry, member, reference)) {
            found->second = member;
            found->more++;
        }
    }
    found->involved = inquiry->team->member == found->first || inquiry->team->member == found->second;
    found->order = inquiry->team->member != found->first;
    return found->second >= 0;
}

static void report(cs_inquiry *inquiry, cs_draft *draft, const dispute *found, const char *hint)
{
    if (inquiry->team->member == found->first) {
        if (found->more)
            cs_draft_detail(draft, "%d more rank%s from %s.", found->more,
                            found->more == 1 ? " differs" : "s differ",
                            cs_name_member(inquiry->team, found->first).text);
        cs_draft_hint(draft, "%s", hint);
    }
    cs_inquiry_report(inquiry, draft);
}

static bool other_call(const cs_inquiry *inquiry, int member, int reference)
{
    return inquiry->statements[member].protocol != inquiry->statements[reference].protocol ||
           inquiry->statements[member].sequence != inquiry->statements[reference].sequence;
}

/* mpi4py's methods for objects make two calls: one for the pickles' lengths, then its v form for the pickles.
 */
static const char *hint_for_calls(const cs_inquiry *inquiry, const dispute *found)
{
    if (inquiry->call->arguments->file)
        return "every rank that opened a file must make the same collective calls on it, in the same order. "
               "A rank with nothing to read or write calls with a count of 0.";
    const int first = inquiry->statements[found->first].protocol,
              second = inquiry->statements[found->second].protocol;
    const int pickled[] = {CS_KIND_Scatterv, CS_KIND_Gatherv, CS_KIND_Allgatherv, CS_KIND_Alltoallv};
    for (size_t index = 0; index < CS_LENGTH(pickled); index++)
        if ((first == pickled[index] || second == pickled[index]) && cs_in_python())
            return "every rank must make the same collective calls, in the same order. mpi4py's lower-case "
                   "methods for Python objects, such as scatter, make two calls each, and never match the "
                   "upper-case ones for buffers.";
    return cs_hint_call_order;
}

static void same_call(cs_inquiry *inquiry)
{
    dispute found;
    if (!find_dispute(inquiry, other_call, 0, &found))
        return;
    const cs_call *call = inquiry->call;
    cs_draft draft = cs_draft_begin(CS_CODE_CALL_MISMATCH, CS_SEVERITY_ERROR);
    if (found.involved)
        cs_draft_self(&draft, call, found.order, NULL, -1, "calls %s as call %" PRIu64,
                      cs_kind_name(call->arguments->kind), call->sequence);
    report(inquiry, &draft, &found, hint_for_calls(inquiry, &found));
}

static bool same_group(const cs_team *team, int member, int other)
{
    return (member < cs_team_first_group(team)) == (other < cs_team_first_group(team));
}

static bool other_root(const cs_inquiry *inquiry, int member, int reference)
{
    const cs_team *team = inquiry->team;
    const int root = inquiry->statements[reference].root;
    if (root < 0)
        return member == team->size - 1; /* all pass MPI_PROC_NULL */
    const bool bystander = cs_team_is_inter(team) && member != root && same_group(team, member, root);
    return inquiry->statements[member].root != (bystander ? -1 : root);
}

/* The member whose word on the root counts: on an intercommunicator the first to pass MPI_ROOT, if any does.
 * -1 where a root is out of range, which is that rank's own fault. */
static int root_reference(const cs_inquiry *inquiry)
{
    const bool inter = cs_team_is_inter(inquiry->team);
    int claimant = -1, namer = 0;
    for (int member = inquiry->team->size - 1; member >= 0; member--) {
        const cs_statement *statement = &inquiry->statements[member];
        if (statement->root < 0 && !(inter && statement->given_root == MPI_PROC_NULL))
            return -1;
        if (inter && statement->root == member)
            claimant = member;
        if (statement->root >= 0)
            namer = member;
    }
    return claimant >= 0 ? claimant : namer;
}

static void same_root(cs_inquiry *inquiry)
{
    const cs_call *call = inquiry->call;
    const int reference = call->shape->traits & CS_ROOTED ? root_reference(inquiry) : -1;
    dispute found;
    if (reference < 0 || !find_dispute(inquiry, other_root, reference, &found))
        return;
    const bool inter = cs_team_is_inter(inquiry->team);
    const int root = call->arguments->root;
    cs_draft draft = cs_draft_begin(CS_CODE_ROOT_MISMATCH, CS_SEVERITY_ERROR);
    if (found.involved && root < 0)
        cs_draft_self(&draft, call, found.order, "root", -1, "passes %s",
                      root == MPI_ROOT ? "MPI_ROOT" : "MPI_PROC_NULL");
    else if (found.involved)
        cs_draft_self(&draft, call, found.order, "root", -1, "names root %d", root);
    report(inquiry, &draft, &found,
           inter ? "on an intercommunicator exactly one rank passes MPI_ROOT, the rest of its group pass "
                   "MPI_PROC_NULL, and the other group passes the root's rank in its own group."
                 : "all ranks must name the same root. Is a rank passing its own rank, or a rank of another "
                   "communicator?");
}

static bool takes_part(const cs_inquiry *inquiry, int member)
{
    return !(inquiry->call->shape->traits & CS_ROOTED) || inquiry->statements[member].root >= 0;
}

static bool other_op(const cs_inquiry *inquiry, int member, int reference)
{
    return takes_part(inquiry, member) && inquiry->statements[member].op != inquiry->statements[reference].op;
}

static void same_op(cs_inquiry *inquiry)
{
    int reference = 0;
    while (reference + 1 < inquiry->team->size && !takes_part(inquiry, reference))
        reference++;
    dispute found;
    if (!find_dispute(inquiry, other_op, reference, &found))
        return;
    cs_draft draft = cs_draft_begin(CS_CODE_OP_MISMATCH, CS_SEVERITY_ERROR);
    if (found.involved)
        cs_draft_self(&draft, inquiry->call, found.order, "op", -1, "reduces with %s",
                      cs_op_name(inquiry->call->op));
    report(inquiry, &draft, &found,
           "all ranks must pass the same operation; any of them may apply it to any part.");
}

static bool other_placement(const cs_inquiry *inquiry, int member, int reference)
{
    return inquiry->statements[member].in_place != inquiry->statements[reference].in_place;
}

static void in_place_everywhere(cs_inquiry *inquiry)
{
    const cs_call *call = inquiry->call;
    dispute found;
    if (call->shape->mixed_in_place == CS_SEVERITY_OFF || !find_dispute(inquiry, other_placement, 0, &found))
        return;
    cs_draft draft = cs_draft_begin(CS_CODE_IN_PLACE_MISMATCH, call->shape->mixed_in_place);
    if (found.involved)
        cs_draft_self(&draft, call, found.order, "sendbuf", -1, "passes %s",
                      call->in_place ? "MPI_IN_PLACE" : "a send buffer");
    report(inquiry, &draft, &found,
           "in this call either all ranks pass MPI_IN_PLACE or none does. Unlike in MPI_Reduce, it is not "
           "for the root alone.");
}

static bool other_datarep(const cs_inquiry *inquiry, int member, int reference)
{
    return inquiry->statements[member].datarep != inquiry->statements[reference].datarep;
}

static bool other_etype_extent(const cs_inquiry *inquiry, int member, int reference)
{
    return inquiry->statements[member].etype_extent != inquiry->statements[reference].etype_extent;
}

static bool other_etype(const cs_inquiry *inquiry, int member, int reference)
{
    return inquiry->statements[member].etype != inquiry->statements[reference].etype;
}

static void same_view(cs_inquiry *inquiry)
{
    const cs_call *call = inquiry->call;
    dispute found;
    const bool datareps = find_dispute(inquiry, other_datarep, 0, &found);
    const bool extents = !datareps && find_dispute(inquiry, other_etype_extent, 0, &found);
    if (!datareps && !extents && !find_dispute(inquiry, other_etype, 0, &found))
        return;
    const cs_view *view = &call->access->view;
    cs_draft draft =
        cs_draft_begin(CS_CODE_VIEW_MISMATCH, datareps || extents ? CS_SEVERITY_ERROR : CS_SEVERITY_WARNING);
    if (found.involved && datareps)
        cs_draft_self(&draft, call, found.order, "datarep", -1, "passes the datarep \"%s\"",
                      call->arguments->file->datarep);
    else if (found.involved)
        cs_draft_self(&draft, call, found.order, "etype", -1, "passes the etype %s, of extent %" PRId64,
                      view->etype_name, view->etype->extent);
    report(
        inquiry, &draft, &found,
        "all ranks must pass the same datarep, and etypes of one extent; only the displacement and the "
        "filetype may differ. A rank with nothing to access keeps the common etype and passes a count of 0.");
}

/* What keeps a rank from describing its call comes early, since later rules need the description. */
static void described(cs_inquiry *inquiry)
{
    bool all = true;
    for (int member = 0; member < inquiry->team->size; member++)
        all &= inquiry->statements[member].described;
    if (all)
        return;
    cs_inquiry_report_faults(inquiry);
    inquiry->outcome.ruling = (cs_ruling)cs_max(inquiry->outcome.ruling, CS_TO_LIBRARY);
}

const cs_check_rule cs_rule_same_call = {.inquire = same_call, .is_premise = true};
const cs_check_rule cs_rule_same_root = {.inquire = same_root, .is_premise = true};
const cs_check_rule cs_rule_same_op = {.inquire = same_op};
const cs_check_rule cs_rule_in_place_everywhere = {.inquire = in_place_everywhere};
const cs_check_rule cs_rule_same_view = {.inquire = same_view};
const cs_check_rule cs_rule_described = {.inquire = described, .is_premise = true};
