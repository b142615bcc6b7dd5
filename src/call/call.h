/* One running call. Whatever its kind, it is "for each member, a block to send and a block to receive". */
#ifndef CS_CALL_CALL_H
#define CS_CALL_CALL_H

#include "agree/state.h"
#include "base/text.h"
#include "call/arguments.h"
#include "call/shape.h"
#include "config/config.h"
#include "datatype/block.h"
#include "datatype/kernel.h"
#include "trace/site.h"
#include "transport/workspace.h"

/* The config in force, from MPI_Init on. */
extern const cs_config *cs_settings;

static inline bool cs_checks_are_on(void)
{
    return cs_settings->check.calls != CS_CHECK_NONE;
}

/* All that a rank sends, or all that it receives. */
typedef struct {
    cs_block *blocks; /* for `peers`, in order */
    cs_group peers;   /* none where the rank takes no part in this direction */
    int count;        /* of blocks: one for each peer, or one that stands for all or holds all */
    const cs_side_shape *shape;
    int64_t bytes, largest;
    intptr_t low, high; /* bounds of the addresses, where bytes > 0 */
    bool ordered;       /* dense blocks at rising addresses: no two overlap */
    bool is_whole;      /* its one block is all peers' equal blocks in a row: see call/lists.h */
} cs_flow;

/* A mistake that one rank can see alone. */
typedef struct {
    cs_severity severity; /* off: there is none, and the rest is not set */
    cs_code code;
    int error_class;  /* what `on_error: raise` gives */
    const char *hint; /* static, or NULL */
    char argument[48];
    char text[400]; /* follows "rank 3 " */
} cs_fault;

/* The types that a description rests on. Past CS_NOTED_TYPES, only `count` grows. */
enum { CS_NOTED_TYPES = 2 };
typedef struct {
    int count;
    MPI_Datatype handles[CS_NOTED_TYPES];
    uint64_t serials[CS_NOTED_TYPES];
} cs_noted_types;

typedef struct cs_call {
    const cs_arguments *arguments;
    const cs_shape *shape;
    cs_channel *channel;
    const char *name; /* the communicator's */
    const cs_site *site;
    uint64_t sequence;        /* its number on the communicator, from 1 */
    cs_workspace *workspace;  /* NULL without memory */
    struct cs_access *access; /* for a call on a file; otherwise not set */
    cs_buffer *scratch;       /* for the blocks; NULL without memory */

    /* The description. In an exchange in place, `send` is `receive`. A reduction sends its vector in blocks
     * and receives one, at its own index. */
    bool described; /* otherwise both flows are empty */
    bool in_place;
    bool is_deferred; /* while it is diagnosed with ranks that have left it */
    int list_length;  /* the most blocks in a flow: 1, or the team's size */
    int root;         /* a member, or -1 where this rank does not know one */
    int op;           /* cs_op_number */
    cs_flow send, receive;
    cs_noted_types derived_types;
    struct cs_opaque_type **opaque_types; /* where its types are opaque: their list; else NULL */
    const cs_type *only_type;             /* where its handle is not to be looked up; else NULL */
    cs_kernel *kernel;                    /* for a reduction, or NULL where the library has to combine */
    cs_block vector;                      /* a reduction's whole input */
    const char *unchecked;                /* static: a check that was given up, or NULL */

    uint32_t call_sum; /* its share of own.call, but for the sequence number */
    cs_header own, agreed;
    cs_agreement agreement;
    /* Set by an algorithm whose payload is eager: packs it before the header is posted. Otherwise NULL. */
    void (*copy_in)(struct cs_call *call);
    /* Whether `adapt` may choose its algorithm. If so: the `copy_in` that it may set or drop, or NULL. */
    bool adapts, is_eager_by_default;
    void (*optional_copy_in)(struct cs_call *call);
    int64_t adapts_above;    /* a longer block on any rank turns `adapts` on, for when the call is repeated */
    cs_block in_place_block; /* on a root in place: its own block, which is blank in its flow */
    cs_fault fault;          /* last, so that a copy can do without its text */
} cs_call;

/* For a flow that is not whole. */
static inline const cs_block *cs_flow_block(const cs_flow *flow, int member)
{
    static const cs_block empty;
    const int index = member - flow->peers.first;
    return (unsigned)index < (unsigned)flow->peers.size ? &flow->blocks[flow->count > 1 ? index : 0] : &empty;
}

/* Records the rank's fault, with the argument `name`, or `name[index]` for index >= 0. Returns false. */
bool cs_call_fault(cs_call *call, cs_code code, const char *name, int index, const char *hint,
                   const char *format, ...) CS_PRINTF(6, 7);

/* The same for an invalid-argument, whose error class depends on the argument. */
bool cs_call_invalid(cs_call *call, int error_class, const char *name, int index, const char *hint,
                     const char *format, ...) CS_PRINTF(6, 7);

/* Makes the fault just recorded a warning. */
void cs_call_downgrade_fault(cs_call *call);

/* On this thread, faults with these codes (bit n: code n) are not recorded, and count as passed checks. */
void cs_call_pass_over(uint64_t codes);

/* The index at which a side's arrays hold the block of `member`, or -1 where the side has one count for all.
 */
int cs_call_index(const cs_call *call, const cs_flow *flow, int member);

/* "rank 3", or "rank 1 of group B" on an intercommunicator, where group A holds member 0. */
typedef struct {
    char text[40];
} cs_member_name;
cs_member_name cs_name_member(const cs_team *team, int member);

/* "3 x MPI_INT (12 bytes)", or "nothing". */
typedef struct {
    char text[256];
} cs_block_name;
cs_block_name cs_name_block(const cs_block *block);

#endif
