/* Size-aware k-nomial scatter. Small blocks go down a tree of radix r, each with its length, so that a rank
 * can cut its message up for its children without knowing their counts. Large blocks then go straight from
 * the root, as in `linear`, and are never forwarded.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    p - 1 messages in all, at most (r - 1) ceil(log_r p) from one rank. A small block is sent at most
 *          ceil(log_r p) times, with 4 bytes of length. 8 MiB of scratch memory, so no block above
 *          8 MiB / p - 4 counts as small.
 * Best at: small blocks to many ranks.
 */
#include <math.h>

#include "coll/common/bundle.h"
#include "coll/common/routes.h"
#include "coll/common/windowed.h"

enum { RADIX = 4, MOST_RADIX = 32, MOST_CHILDREN = 7 * (MOST_RADIX - 1), FORWARD_BYTES = 4 * CS_KIB };

/* Between two groups the tree holds the root and the other group. */
typedef struct {
    const cs_call *call;
    cs_group receivers;
    int size, radix, position;
    int64_t limit;
} tree;

static int64_t limit_for(int ranks, int64_t largest, int64_t wanted)
{
    return cs_min(cs_min(largest, wanted), 2 * CS_STAGING_BYTES / ranks - CS_LENGTH_BYTES);
}

static tree make_tree(const cs_call *call, int radix, int64_t limit)
{
    const cs_team *team = call->channel->team;
    const bool is_root = call->root == team->member;
    tree at = {call, is_root ? team->remote : team->local, team->size, radix, 0, limit};
    if (cs_team_is_inter(team)) {
        at.size = at.receivers.size + 1;
        at.position = is_root ? 0 : team->member - at.receivers.first + 1;
    } else {
        at.position = cs_shifted(at.size, team->member, -call->root);
    }
    return at;
}

static int member_at(const tree *at, int position)
{
    if (!cs_team_is_inter(at->call->channel->team))
        return cs_shifted(at->size, at->call->root, position);
    return position ? at->receivers.first + position - 1 : at->call->root;
}

static void pack_all(const tree *at, char *to)
{
    for (int position = 1; position < at->size; position++)
        to += cs_pack_with_length(cs_flow_block(&at->call->send, member_at(at, position)), at->limit, to);
}

/* `entries` are those of the subtree, without its root's. The last children have most to do, and go first. */
static void pass_down(const tree *at, const char *entries)
{
    const char *starts[MOST_CHILDREN + 1] = {entries};
    int children[MOST_CHILDREN], count = 0;
    MPI_Request sends[MOST_CHILDREN];
    const int end = at->position + cs_tree_span(at->size, at->radix, at->position);
    for (int position = at->position + 1; position < end; starts[++count] = entries) {
        children[count] = member_at(at, position);
        for (int left = cs_tree_span(at->size, at->radix, position); left > 0; left--, position++)
            entries += CS_LENGTH_BYTES + cs_length_read(entries);
    }
    for (int child = count - 1; child >= 0; child--)
        cs_p2p_isend(at->call->channel, CS_TAG_DATA, children[child], starts[child],
                     starts[child + 1] - starts[child], &sends[child]);
    cs_p2p_waitall(sends, count);
}

static void forward(const tree *at)
{
    char *message = cs_staging(at->call);
    if (at->position == 0) {
        pack_all(at, message);
        pass_down(at, message);
        return;
    }
    MPI_Request request;
    cs_p2p_irecv(at->call->channel, CS_TAG_DATA, member_at(at, cs_tree_parent(at->radix, at->position)),
                 message, cs_tree_span(at->size, at->radix, at->position) * (CS_LENGTH_BYTES + at->limit),
                 &request);
    cs_p2p_waitall(&request, 1);
    const int64_t bytes = cs_length_read(message);
    pass_down(at, message + CS_LENGTH_BYTES + bytes);
    if (bytes)
        cs_unpack(cs_flow_block(&at->call->receive, at->call->root), 0, bytes, message + CS_LENGTH_BYTES);
}

static void run(const cs_call *call, const int64_t *parameters)
{
    if (call->root < 0)
        return;
    const int64_t limit =
        cs_max(0, limit_for(call->channel->team->size, call->agreed.largest, parameters[1]));
    if (limit) {
        const tree at = make_tree(call, (int)parameters[0], limit);
        forward(&at);
    }
    cs_windowed_rest(call, limit);
}

static double cost(const cs_case *given)
{
    if (limit_for(given->ranks, given->largest, FORWARD_BYTES) < given->largest)
        return INFINITY;
    return cs_model_tree(given, RADIX, (double)(given->largest + CS_LENGTH_BYTES));
}

const cs_algorithm cs_algorithm_knomial = {
    .offer = {.name = "knomial",
              .serves = CS_SERVES_SCATTERS,
              .help = "small blocks go down a tree, large ones straight from the root",
              .parameters = {{"radix", 2, MOST_RADIX, RADIX,
                              "a level of the tree multiplies its ranks by this"},
                             CS_FORWARD_PARAMETER(FORWARD_BYTES)}},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .run = run,
    .cost = cost,
};
