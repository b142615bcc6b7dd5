#include "io/reach.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "call/describe.h"
#include "io/parcel.h"
#include "transport/service.h"

/* Pieces of this size repay a system call each. Writing costs more, since it takes locks and allocates
 * blocks. */
enum { LONG_READ = 16 * CS_KIB, LONG_WRITE = 512 * CS_KIB, USUAL_BLOCK = 4 * CS_KIB, REREADS = 4 };

void cs_reach_measure(cs_call *call)
{
    cs_access *access = call->access;
    const cs_file *file = access->file;
    const cs_view *view = &file->view;
    const int64_t start = access->start, end = start + access->bytes;
    cs_reach *reach = &access->reach;
    *reach = (cs_reach){.bytes = access->bytes, .ring = call->line.ring, .hints = file->hints};
    if (!reach->hints.stripe_bytes)
        reach->hints.stripe_bytes = file->block_bytes;
    if (start == end || !view->native)
        return;
    reach->pieces = cs_view_pieces(view, start, end);
    reach->is_irregular = view->filetype->layout->bytes > cs_max(CS_LARGEST_LAYOUT, view->filetype->size / 8);
    reach->low = cs_max(0, cs_view_locate(view, start));
    reach->high = cs_max(reach->low, cs_view_locate(view, end - 1)) + 1;
}

int64_t cs_reach_stripe(const cs_file *file)
{
    const int64_t stripe = file->reaches[0].hints.stripe_bytes;
    return stripe ? stripe : USUAL_BLOCK;
}

static void cut_to_end_of_file(cs_call *call)
{
    cs_access *access = call->access;
    struct stat status;
    if (access->writes || !access->bytes || (call->own.flags & CS_VIEW_TURNS_BACK) ||
        access->file->descriptor < 0 || fstat(access->file->descriptor, &status) != 0 ||
        status.st_size >= access->reach.high)
        return;
    access->bytes = cs_access_bytes_before(access, status.st_size);
    cs_reach_measure(call);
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
    const cs_reach *reaches = call->access->file->reaches;
    bounds *sorted = cs_describe_spare_room(call);
    size_t count = 0;
    for (int member = 0; member < call->channel->team->size; member++)
        if (reaches[member].bytes)
            sorted[count++] = (bounds){reaches[member].low, reaches[member].high};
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
    for (const cs_reach *reach = file->reaches; reach < file->reaches + call->channel->team->size; reach++) {
        if (!reach->bytes)
            continue;
        low = cs_min(low, reach->low);
        high = cs_max(high, reach->high);
        bytes += reach->bytes;
        pieces += reach->pieces;
        irregular_bytes += reach->is_irregular ? reach->bytes : 0;
        spans += cs_min(reach->high - reach->low, INT64_MAX - spans);
    }
    /* Ranks of one node share its page cache. Where describing their pieces would cost more than reading a
     * few times the bytes, each picks its own out of the file. */
    const bool writes = call->access->writes;
    if (!writes && call->channel->team->nodes == 1 && spans / REREADS <= irregular_bytes)
        return false;
    /* An aggregator reads the holes too, so for a read they count towards the pieces. */
    const int64_t piece = (writes ? bytes : cs_max(bytes, high - low)) / cs_max(1, pieces);
    return piece < cs_max(writes ? LONG_WRITE : LONG_READ, cs_reach_stripe(file));
}

void cs_reach_share(cs_call *call)
{
    cs_access *access = call->access;
    cut_to_end_of_file(call);
    cs_reach *reaches = access->file->reaches;
    cs_service_allgather(cs_service_of(call->channel), &access->reach, sizeof(cs_reach), reaches);
    for (int member = 0; member < call->channel->team->size; member++)
        if (reaches[member].is_locked_out)
            call->agreed.flags |= CS_LOCKED_OUT;
    access->interleaves = bounds_overlap(call);
    if (access->interleaves && merging_pays(call))
        call->agreed.flags |= CS_INTERLEAVED;
}
