#include "transport/shm/mailbox.h"

#include <pthread.h>

_Static_assert(sizeof(cs_mailbox_line) == CS_CACHE_LINE, "a header is posted in one cache line");
_Static_assert(ATOMIC_INT_LOCK_FREE == 2 && ATOMIC_LLONG_LOCK_FREE == 2,
               "an atomic that needs a lock does not work between processes");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_shm_offset retired;

static cs_shm_offset take_retired(void)
{
    pthread_mutex_lock(&lock);
    cs_shm_offset *link = &retired, offset;
    while ((offset = *link)) {
        cs_mailbox *mailbox = cs_segment_at(offset);
        if (atomic_load_explicit(&mailbox->readers, memory_order_acquire) == 0) {
            *link = mailbox->next;
            break;
        }
        link = &mailbox->next;
    }
    pthread_mutex_unlock(&lock);
    return offset;
}

cs_shm_offset cs_mailbox_take(int readers)
{
    cs_shm_offset offset = take_retired();
    if (!offset)
        offset = cs_segment_take(sizeof(cs_mailbox));
    if (offset) {
        cs_mailbox *mailbox = cs_segment_at(offset);
        mailbox->offset = offset;
        for (cs_mailbox_slot *slot = mailbox->slots; slot < mailbox->slots + CS_MAILBOX_SLOTS; slot++)
            slot->own.number = slot->subtree.number = slot->total.number = 0;
        atomic_store(&mailbox->readers, readers);
    }
    return offset;
}

void cs_mailbox_retire(cs_mailbox *mailbox)
{
    pthread_mutex_lock(&lock);
    mailbox->next = retired;
    retired = mailbox->offset;
    pthread_mutex_unlock(&lock);
}
