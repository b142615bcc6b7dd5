#include "io/access_range.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "agree/service.h"
#include "call/describe.h"
#include "io/two_phase/fragment.h"

/* Pieces of this size repay a system call each. Writing costs more, since it takes locks and allocates
 * blocks. */
enum { LONG_READ = 16 * CS_KIB, LONG_WRITE = 512 * CS_KIB, DEFAULT_STRIPE = 4 * CS_KIB, REREADS = 4 };

void cs_access_range_measure(cs_call *call)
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

static void clamp_to_end_of_file(cs_call *call)
{
    cs_access *access = call->access;
    struct stat status;
    if (access->writes || !access->bytes || (call->own.flags & CS_VIEW_TURNS_BACK) ||
        access->file->descriptor < 0 || fstat(access->file->descriptor, &status) != 0 ||
        status.st_size >= access->range.high)
        return;
    access->bytes = cs_access_bytes_before(access, status.st_size);
    cs_access_range_measure(call);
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

void cs_access_range_share(cs_call *call)
{
    cs_access *access = call->access;
    clamp_to_end_of_file(call);
    cs_access_range *ranges = access->file->ranges;
    cs_service_allgather(call->channel, &access->range, sizeof(cs_access_range), ranges);
    for (int member = 0; member < call->channel->team->size; member++)
        if (ranges[member].is_locked_out)
            call->agreed.flags |= CS_LOCKED_OUT;
    access->interleaves = bounds_overlap(call);
    if (access->interleaves && merging_pays(call))
        call->agreed.flags |= CS_INTERLEAVED;
}
