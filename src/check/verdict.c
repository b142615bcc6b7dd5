#include "check/verdict.h"

#include "base/hash.h"
#include "check/suppress.h"
#include "check/table.h"

/* So many inquiries on one communicator look into every new suspicion. After them, one that an earlier
 * warning or MPI_PACKED explains is let pass. */
enum { PATIENCE = 64 };

static bool cannot_be_moved(const cs_call *call)
{
    const cs_envelope *agreed = &call->agreed;
    return agreed->call || agreed->bytes || (agreed->flags & CS_FAULT) ||
           (cs_is_mixed_in_place(call) && call->shape->mixed_in_place == CS_SEVERITY_ERROR);
}

static bool is_explained(const cs_call *call, const cs_leniency *leniency)
{
    const cs_envelope *agreed = &call->agreed;
    const bool packed = agreed->flags & CS_USES_PACKED,
               aliased = leniency->tolerated >> CS_CODE_TYPE_ALIAS & 1;
    return (!agreed->representation || packed || (aliased && (agreed->flags & CS_USES_BYTE))) &&
           (!agreed->exact || packed || aliased) &&
           (!(agreed->flags & CS_DOUBT) || (leniency->tolerated >> CS_CODE_BUFFER_ALIAS & 1)) &&
           (!cs_is_mixed_in_place(call) || (leniency->tolerated >> CS_CODE_IN_PLACE_MISMATCH & 1));
}

uint64_t cs_precedent_key(const cs_envelope *agreed)
{
    const uint64_t sums = cs_mix(cs_mix(agreed->bytes, agreed->representation), agreed->exact);
    return cs_mix(cs_mix(sums, (uint64_t)agreed->call << 32 | agreed->sites), agreed->flags) | 1;
}

const cs_outcome *cs_follow_precedent(const cs_precedent *precedents, int count, uint64_t key)
{
    for (int index = 0; index < count; index++) {
        if (precedents[index].key != key)
            continue;
        const cs_outcome *outcome = &precedents[index].outcome;
        for (int finding = 0; finding < CS_MOST_FINDINGS; finding++)
            if (outcome->filed[finding])
                cs_filed_repeat(outcome->filed[finding]);
        return outcome;
    }
    return NULL;
}

cs_outcome cs_judge(cs_call *call, cs_leniency *leniency)
{
    const bool unsafe = cannot_be_moved(call);
    if (!cs_checks_are_on())
        return (cs_outcome){.ruling = unsafe ? CS_TO_LIBRARY : CS_PROCEED};
    /* A rank that could not describe its call has added nothing to the sums. */
    if ((call->agreed.flags & (CS_NO_MEMORY | CS_UNDECODED)) && !call->agreed.call &&
        !(call->agreed.flags & CS_FAULT)) {
        call->unchecked = "blocks";
        return (cs_outcome){.ruling = CS_PROCEED};
    }
    const uint64_t key = cs_precedent_key(&call->agreed);
    const cs_outcome *precedent = cs_follow_precedent(leniency->precedents, CS_PRECEDENTS, key);
    if (precedent)
        return *precedent;
    if (!unsafe && leniency->inquiries >= PATIENCE && is_explained(call, leniency)) {
        call->unchecked = call->agreed.representation ? "types" : call->unchecked;
        return (cs_outcome){.ruling = CS_PROCEED};
    }

    cs_outcome outcome = cs_inquire(call);
    if (outcome.ruling == CS_PROCEED && unsafe)
        outcome.ruling = CS_TO_LIBRARY;
    if (outcome.ruling == CS_PROCEED)
        leniency->tolerated |= outcome.codes;
    /* Ranks in different calls could not agree on what a precedent is for. */
    if (!call->agreed.call && (outcome.ruling == CS_PROCEED || !cs_suppressions_read_stacks())) {
        const unsigned index = leniency->inquiries++ % CS_PRECEDENTS;
        leniency->precedents[index].key = key;
        leniency->precedents[index].outcome = outcome;
    }
    return outcome;
}
