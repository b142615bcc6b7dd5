/* The third step: which algorithm serves a call. It reads agreed values only, so all ranks choose alike. */
#ifndef CS_CORE_SELECT_H
#define CS_CORE_SELECT_H

#include "coll/algorithm.h"
#include "trace/trace.h"

/* All that decides the words of a cs_choice. */
typedef struct {
    const cs_rule *rule;             /* the one that decided */
    const cs_algorithm *algorithm;   /* NULL: the library */
    const cs_algorithm *passed_over; /* the first that could not serve, or NULL */
    uint64_t obstacles;              /* the flags that barred it, or all algorithms */
} cs_selection;

/* A communicator's last selection, which the next call is likely to repeat. */
typedef struct {
    cs_selection selection;
    const cs_choice *choice;
} cs_selection_memo;

/* After cs_settings is set. */
void cs_select_start(void);

/* Whether any rule names an algorithm of collshim's for such calls. */
bool cs_select_may_move(cs_tunable tunable);

/* Before the opening: lets every algorithm that a rule may choose prepare. */
void cs_select_prepare(cs_call *call);

cs_selection cs_select(const cs_call *call);

/* The rule's parameters, or the presets where it says `auto`. */
const int64_t *cs_selection_parameters(const cs_selection *selection, int64_t presets[CS_MAX_PARAMETERS]);

const cs_choice *cs_selection_choice(const cs_selection *selection, cs_selection_memo *memo);

#endif
