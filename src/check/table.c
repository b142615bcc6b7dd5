#include "check/table.h"

#include "check/rule.h"

/* Causes before their effects: a wrong root leads to null buffers, and a wrong count to overlaps. */
/* clang-format off */
#define RULES(X) \
    X(same_call) \
    X(same_root) \
    X(described) \
    X(same_op) \
    X(in_place_everywhere) \
    X(same_view) \
    X(shared_pointer) \
    X(blocks_match) \
    X(buffers)
/* clang-format on */

#define DECLARE(name) extern const cs_check_rule cs_rule_##name;
RULES(DECLARE)

#define ROW(name) &cs_rule_##name,
static const cs_check_rule *const table[] = {RULES(ROW)};

void cs_rules_look(cs_call *call)
{
    for (size_t row = 0; row < CS_LENGTH(table) && call->described && !call->fault.severity; row++)
        if (table[row]->look)
            table[row]->look(call);
}

cs_outcome cs_inquire(cs_call *call)
{
    cs_inquiry inquiry;
    if (cs_inquiry_open(&inquiry, call))
        cs_inquiry_hear_statements(&inquiry);
    for (size_t row = 0; row < CS_LENGTH(table) && !inquiry.is_over; row++) {
        if (table[row]->inquire)
            table[row]->inquire(&inquiry);
        inquiry.is_over |= table[row]->is_premise && inquiry.outcome.ruling != CS_PROCEED;
    }
    cs_inquiry_report_faults(&inquiry);
    return cs_inquiry_close(&inquiry);
}
