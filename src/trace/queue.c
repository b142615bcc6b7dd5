#include "trace/queue.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/address_space.h"
#include "base/mapping.h"
#include "trace/debug_info.h"

/* 16 MiB, for about all that the default trace.max_bytes lets one rank write. */
enum { MAX_RECORDS = 1 << 18 };

/* Under `ulimit -v` the queue is short, and callers drain it more often. */
enum { MAX_RECORDS_UNDER_LIMIT = 1 << 12 };

_Static_assert(4096 % sizeof(cs_record) == 0, "a page ends with a record");

cs_queue_front cs_queue;

static uint64_t quota; /* about the most records that the file can hold */
static size_t mapped_bytes, backed_bytes;
static pthread_mutex_t drain_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t tail; /* records taken so far */
static atomic_bool is_file_full;

/* A thread's first allocation makes glibc reserve an arena of 64 MiB, which is too much under `ulimit -v`. */
static bool writer_allocates;

/* Under `drain_lock`. */
static void take_records(bool may_allocate)
{
    const uint64_t head = atomic_load_explicit(&cs_queue.head, memory_order_acquire);
    const cs_moment now = cs_timeline_moment();
    cs_debug_batch batch;
    cs_debug_batch_begin(&batch);
    uint64_t next = tail;
    for (; next < head; next++) {
        const cs_record *record = &cs_queue.records[next & cs_queue.mask];
        if (!may_allocate && cs_event_file_allocates(record))
            break;
        if (!cs_event_file_add(record, &now))
            is_file_full = true;
    }
    cs_debug_batch_end(&batch);
    tail = next;
}

static void drain(bool may_allocate)
{
    pthread_mutex_lock(&drain_lock);
    take_records(may_allocate);
    cs_event_file_flush();
    pthread_mutex_unlock(&drain_lock);
}

void cs_queue_take_new(void)
{
    if (writer_allocates)
        return;
    pthread_mutex_lock(&drain_lock);
    take_records(true);
    pthread_mutex_unlock(&drain_lock);
}

void cs_queue_write(void)
{
    if (cs_queue.records)
        drain(writer_allocates);
}

bool cs_queue_takes_more(void)
{
    return cs_queue.records && !is_file_full;
}

void cs_queue_start(int world_rank, int node, int64_t max_bytes)
{
    quota = (uint64_t)max_bytes / CS_LEAST_EVENT_BYTES;
    writer_allocates = cs_address_space_left() == CS_UNLIMITED;
    uint64_t capacity = 1;
    while (capacity < quota && capacity < (writer_allocates ? MAX_RECORDS : MAX_RECORDS_UNDER_LIMIT))
        capacity *= 2;
    /* All queues of a job together take about a quarter of trace.max_bytes. */
    mapped_bytes = (size_t)cs_min((int64_t)capacity, (int64_t)quota) * sizeof(cs_record);
    void *memory = cs_map_guarded((int64_t)mapped_bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (!memory)
        return;
    cs_event_file_start(world_rank, node, max_bytes);
    cs_queue.records = memory;
    cs_queue.mask = capacity - 1;
    cs_queue.is_open = true;
}

void cs_queue_announce(cs_comm_stats_heading *heading)
{
    cs_record *record = heading ? cs_queue_blank() : NULL;
    if (!record) {
        free(heading);
        return;
    }
    *record = (cs_record){.heading = heading};
    cs_queue_put();
    cs_queue_take_new();
}

/* A page fault costs more than recording the calls that fill the page, and backing the whole queue at the
 * start would cost a short job milliseconds. Returns how far `head` may grow. */
static uint64_t back_pages(uint64_t head)
{
    enum { LEAST_BYTES = 256 * CS_KIB, MOST_BYTES = 2 * CS_MIB };
    if (backed_bytes < mapped_bytes && head * sizeof(cs_record) >= backed_bytes) {
        const int64_t wanted = cs_max(LEAST_BYTES, cs_min((int64_t)backed_bytes, MOST_BYTES));
        const size_t more = (size_t)cs_min(wanted, (int64_t)(mapped_bytes - backed_bytes));
#ifdef MADV_POPULATE_WRITE
        madvise((char *)cs_queue.records + backed_bytes, more, MADV_POPULATE_WRITE);
#endif
        backed_bytes += more;
    }
    return backed_bytes < mapped_bytes ? backed_bytes / sizeof(cs_record) : quota;
}

bool cs_queue_reclaim(void)
{
    uint64_t head = cs_queue.head;
    if (head < quota && head - tail > cs_queue.mask)
        drain(true);
    cs_queue.is_open = head < quota && !is_file_full;
    if (cs_queue.is_open)
        cs_queue.free_until =
            (uint64_t)cs_min((int64_t)back_pages(head), (int64_t)(tail + cs_queue.mask + 1));
    return cs_queue.is_open;
}

int64_t cs_queue_finish(int64_t calls)
{
    if (!cs_queue.records)
        return 0;
    cs_queue.is_open = false;
    drain(true);
    cs_unmap_guarded(cs_queue.records, (int64_t)mapped_bytes);
    cs_queue.records = NULL;
    return cs_event_file_finish(calls);
}
