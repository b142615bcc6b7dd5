#include "io/access_range.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "agree/allgather.h"
#include "call/describe.h"
#include "io/two_phase/fragment.h"

/* Pieces of this size repay a system call each. Writing costs more, since it takes locks and allocates
 * blocks. */
enum { LONG_READ = 16 * CS_KIB, LONG_WRITE = 512 * CS_KIB, DEFAULT_STRIPE = 4 * CS_KIB, REREADS = 4 };

/* That of a reduction's operands is odd. */
enum { HULL_FORMAT = 2 };

void cs_access_range_measure(const cs_call *call)
{
    cs_access *access = call->access;
    const cs_file *file = access->file;
    const cs_view *view = &file->view;
    const int64_t start = access->start, end = start + access->bytes;
    cs_access_range *range = &access->range;
    *range = (cs_access_range){.bytes = access->bytes, .fifo = call->agreement.fifo, .hints = file->hints};
    if (!range->hints.stripe_bytes)
        range->hints.stripe_bytes = file->block_bytes;
    if (start == end || !view->native)
        return;
    range->pieces = cs_view_pieces(view, start, end);
    range->is_irregular = view->filetype->layout->bytes > cs_max(CS_LARGEST_LAYOUT, view->filetype->size / 8);
    range->low = cs_max(0, cs_view_locate(view, start));
    range->high = cs_max(range->low, cs_view_locate(view, end - 1)) + 1;
}

int64_t cs_access_range_stripe(const cs_file *file)
{
    const int64_t stripe = file->ranges[0].hints.stripe_bytes;
    return stripe ? stripe : DEFAULT_STRIPE;
}

void cs_access_range_shorten(const cs_call *call, int64_t bytes)
{
    call->access->bytes = bytes;
    cs_access_range_measure(call);
}

static void clamp_to_end_of_file(const cs_call *call)
{
    cs_access *access = call->access;
    struct stat status;
    if (access->writes || !access->bytes || (call->own.flags & CS_VIEW_OVERLAPS) ||
        access->file->descriptor < 0 || fstat(access->file->descriptor, &status) != 0 ||
        status.st_size >= access->range.high)
        return;
    cs_access_range_shorten(call, cs_access_bytes_before(access, status.st_size));
}

typedef struct {
    int64_t low, high;
} bounds;

static int by_low(const void *left, const void *right)
{
    const int64_t a = ((const bounds *)left)->low, b = ((const bounds *)right)->low;
    return (a > b) - (a < b);
}

static bool bounds_overlap(const cs_call *call)
{
    const cs_access_range *ranges = call->access->file->ranges;
    bounds *sorted = cs_describe_spare_scratch(call);
    size_t count = 0;
    for (int member = 0; member < call->channel->team->size; member++)
        if (ranges[member].bytes)
            sorted[count++] = (bounds){ranges[member].low, ranges[member].high};
    qsort(sorted, count, sizeof *sorted, by_low);
    for (size_t index = 1; index < count; index++)
        if (sorted[index].low < sorted[index - 1].high)
            return true;
    return false;
}

static bool merging_pays(const cs_call *call)
{
    const cs_file *file = call->access->file;
    int64_t low = INT64_MAX, high = 0, bytes = 0, pieces = 0, irregular_bytes = 0, spans = 0;
    for (const cs_access_range *range = file->ranges; range < file->ranges + call->channel->team->size;
         range++) {
        if (!range->bytes)
            continue;
        low = cs_min(low, range->low);
        high = cs_max(high, range->high);
        bytes += range->bytes;
        pieces += range->pieces;
        irregular_bytes += range->is_irregular ? range->bytes : 0;
        spans += cs_min(range->high - range->low, INT64_MAX - spans);
    }
    /* Ranks of one node share its page cache. Where describing their pieces would cost more than reading a
     * few times the bytes, each picks its own out of the file. */
    const bool writes = call->access->writes;
    if (!writes && call->channel->team->nodes == 1 && spans / REREADS <= irregular_bytes)
        return false;
    /* An aggregator reads the holes too, so for a read they count towards the pieces. */
    const int64_t piece = (writes ? bytes : cs_max(bytes, high - low)) / cs_max(1, pieces);
    return piece < cs_max(writes ? LONG_WRITE : LONG_READ, cs_access_range_stripe(file));
}

/* The order is the same in every run, and the sides of a join may be swapped, so all members get one answer.
 */
static void join_hulls(void *state, const char *payload, int64_t bytes, int from)
{
    (void)bytes;
    cs_access_hull *hull = state, other;
    memcpy(&other, payload, sizeof other);
    if (from == 0 || from == CS_FROM_RESULT || hull->low == hull->high)
        *hull = other;
    else if (other.low != other.high)
        *hull = (cs_access_hull){cs_min(hull->low, other.low), cs_max(hull->high, other.high),
                                 hull->may_overlap || other.may_overlap ||
                                     (hull->low < other.high && other.low < hull->high)};
}

static int64_t pack_hull(void *state, int round, char *to)
{
    (void)round;
    memcpy(to, state, sizeof(cs_access_hull));
    return sizeof(cs_access_hull);
}

void cs_access_range_copy_in(cs_call *call)
{
    static const cs_payload_hook hook = {join_hulls, pack_hull};
    const cs_channel *channel = call->channel;
    cs_access *access = call->access;
    cs_agreement *agreement = &call->agreement;
    access->hull = (cs_access_hull){access->range.low, access->range.high, false};
    agreement->hook = &hook;
    agreement->state = &access->hull;
    agreement->eager_bytes = agreement->expected_bytes = sizeof access->hull;
    agreement->root = -1;
    if (channel->node_group.size > 1) {
        cs_mailbox *mailbox = cs_channel_mailbox(channel, channel->team->member);
        char *payload = cs_mailbox_payload(mailbox, channel->agreements + 1, sizeof access->hull);
        agreement->payload = cs_payload_apart(mailbox, payload, pack_hull(&access->hull, 0, payload));
    }
    agreement->payload.apart.format = HULL_FORMAT;
}

void cs_access_range_gather(const cs_call *call)
{
    cs_access *access = call->access;
    if (access->has_ranges)
        return;
    clamp_to_end_of_file(call);
    cs_agree_allgather(call->channel, &access->range, sizeof access->range, access->file->ranges);
    access->has_ranges = true;
}

void cs_access_range_compare(cs_call *call)
{
    cs_access *access = call->access;
    if (cs_agreement_combines(&call->agreement, &call->agreed) && !access->hull.may_overlap)
        return;
    cs_access_range_gather(call);
    access->interleaves = bounds_overlap(call);
    if (access->interleaves && merging_pays(call))
        call->agreed.flags |= CS_INTERLEAVED;
}
