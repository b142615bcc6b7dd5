#include "transport/desk.h"

#include <pthread.h>

_Static_assert(offsetof(cs_tray, payload) == CS_CACHE_LINE, "the head of a tray is one cache line");
_Static_assert(ATOMIC_INT_LOCK_FREE == 2 && ATOMIC_LLONG_LOCK_FREE == 2,
               "an atomic that needs a lock does not work between processes");

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_spot retired;

static cs_spot take_retired(void)
{
    pthread_mutex_lock(&lock);
    cs_spot *link = &retired, spot;
    while ((spot = *link)) {
        cs_desk *desk = cs_segment_at(spot);
        if (atomic_load_explicit(&desk->readers, memory_order_acquire) == 0) {
            *link = desk->next;
            break;
        }
        link = &desk->next;
    }
    pthread_mutex_unlock(&lock);
    return spot;
}

cs_spot cs_desk_take(int readers)
{
    cs_spot spot = take_retired();
    if (!spot)
        spot = cs_segment_take(sizeof(cs_desk));
    if (spot) {
        cs_desk *desk = cs_segment_at(spot);
        desk->spot = spot;
        atomic_store(&desk->trays[0].number, 0);
        atomic_store(&desk->trays[1].number, 0);
        atomic_store(&desk->readers, readers);
    }
    return spot;
}

void cs_desk_retire(cs_desk *desk)
{
    pthread_mutex_lock(&lock);
    desk->next = retired;
    retired = desk->spot;
    pthread_mutex_unlock(&lock);
}
