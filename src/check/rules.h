/* The rules that compare ranks. To add one: write it, declare it here, and list it in cs_inquire. */
#ifndef CS_CHECK_RULES_H
#define CS_CHECK_RULES_H

#include "check/inquiry.h"

/* agreement.c */
cs_check_rule cs_rule_same_call, cs_rule_same_root, cs_rule_same_op, cs_rule_in_place_everywhere,
    cs_rule_same_view;

/* shared_pointer.c */
cs_check_rule cs_rule_one_view_for_shared_pointer;

/* transpose.c */
cs_check_rule cs_rule_blocks_match;

/* conflict.c. Collective, once all members know of a byte that two of them write. */
cs_outcome cs_report_conflict(cs_call *call);

/* The hints of every call-mismatch, and of every view-mismatch at the shared file pointer. */
extern const char cs_hint_call_order[], cs_hint_shared_pointer[];

#endif
