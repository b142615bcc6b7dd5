/* The configuration, as the rest of collshim sees it. load.h makes one. */
#ifndef CS_CONFIG_CONFIG_H
#define CS_CONFIG_CONFIG_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/code.h"
#include "base/kind.h"

enum { CS_CONFIG_VERSION = 1, CS_MAX_PARAMETERS = 4 };

/* A whole number that a rule may give its algorithm, such as "window". */
typedef struct {
    const char *name;
    int64_t least, most, preset;
    const char *help;
} cs_parameter;

/* What a config may know of an algorithm. Two may share a name where their `serves` are disjoint. */
typedef struct {
    const char *name;
    unsigned serves; /* bit n: cs_tunable n */
    const char *help;
    cs_parameter parameters[CS_MAX_PARAMETERS]; /* up to the first without a name */
} cs_offer;

/* Row `index` of the table of algorithms, or NULL past its end. "auto" and "library" are not rows. */
typedef const cs_offer *cs_catalogue(int index);

enum { CS_USE_AUTO = -1, CS_USE_LIBRARY = -2 };

typedef struct {
    int64_t least, most; /* both included */
} cs_range;

typedef struct {
    cs_range block_bytes, ranks, nodes;
    cs_range in_place, nonblocking;        /* of 0 and 1 */
    int use;                               /* a row of the catalogue, or CS_USE_ */
    int64_t parameters[CS_MAX_PARAMETERS]; /* in the offer's order, presets filled in */
    const char *origin; /* for the trace: "algorithms.alltoallv[0]", "algorithms.default" or "defaults" */
    bool tuned;         /* `collshim tune` wrote it, and may replace it */
} cs_rule;

/* A call's own rules, then those of `default` that name an algorithm for it, then "auto" without conditions.
 */
typedef struct {
    cs_rule *rules;
    int count;
} cs_rules;

typedef struct {
    const char *code, *frame, *label; /* globs; "*" where not given */
} cs_suppression;

typedef enum { CS_LOG_NONE, CS_LOG_FINDINGS, CS_LOG_ALL } cs_log_level;
typedef enum { CS_CHECK_NONE, CS_CHECK_OWN, CS_CHECK_ALL } cs_check_calls;
typedef enum { CS_ON_ERROR_ABORT, CS_ON_ERROR_RAISE, CS_ON_ERROR_CONTINUE, CS_ON_ERROR_REPORT } cs_on_error;
typedef enum { CS_ON_STALL_WARN, CS_ON_STALL_ABORT } cs_on_stall;
typedef enum { CS_TRACE_OFF, CS_TRACE_SUMMARY, CS_TRACE_EVENTS } cs_trace_level;
typedef enum { CS_PLACE_BLOCK, CS_PLACE_ROUND_ROBIN } cs_placement;

typedef struct {
    cs_log_level log;
    struct {
        cs_check_calls calls;
        cs_on_error on_error;
        int64_t exit_status;
        double stall_seconds; /* above 0 */
        cs_on_stall on_stall;
        bool results;
        bool synchronize;
        bool buffers;
        bool has_severity[CS_CODE_COUNT]; /* where false, each finding has the severity that its rule gives */
        cs_severity severity[CS_CODE_COUNT];
        cs_suppression *suppress;
        int suppress_count;
    } check;
    cs_rules algorithms[CS_TUNABLE_COUNT];
    bool adapt, recycle_types;
    struct {
        cs_trace_level level;
        int64_t max_bytes, max_ranks, call_depth;
        const char **skip_frames;
        int skip_frame_count;
        bool arguments;
    } trace;
    struct {
        int64_t shared_memory_bytes;    /* cap per rank; default 32 MiB; 0: messages only */
        int64_t pretend_nodes;          /* split each node's ranks into this many nodes; default 1 */
        cs_placement pretend_placement; /* "block" or "round_robin" */
    } transport;
    json_t *in_force; /* every key, with defaults filled in; owns the strings above */
} cs_config;

static inline bool cs_range_holds(cs_range range, int64_t value)
{
    return range.least <= value && value <= range.most;
}

static inline bool cs_rule_fits_form(const cs_rule *rule, int64_t block_bytes, int ranks, int nodes,
                                     bool in_place, bool nonblocking)
{
    return cs_range_holds(rule->block_bytes, block_bytes) && cs_range_holds(rule->ranks, ranks) &&
           cs_range_holds(rule->nodes, nodes) && cs_range_holds(rule->in_place, in_place) &&
           cs_range_holds(rule->nonblocking, nonblocking);
}

/* Whether the rule's conditions hold for a blocking call. */
static inline bool cs_rule_fits(const cs_rule *rule, int64_t block_bytes, int ranks, int nodes, bool in_place)
{
    return cs_rule_fits_form(rule, block_bytes, ranks, nodes, in_place, false);
}

#endif
