#include "core/messages/polling.h"

#include "base/clock.h"

/* A sample is the time that the program takes between two calls. A few long ones are the scheduler's. */
static const double spin_seconds = 1e-6;
enum { MOST_CREDIT = 16 };

/* With so long between two samples, the program has done something else. */
static const double pause_seconds = 0.25;

_Thread_local unsigned cs_failed_polls;

static struct {
    double returned_at;
    int credit;     /* the short samples less the long ones */
    uint64_t calls; /* on the board */
    cs_message_watch watch;
} polling;

void cs_polling_sample_begin(void)
{
    polling.credit += cs_seconds() - polling.returned_at < spin_seconds ? polling.credit < MOST_CREDIT : -1;
}

void cs_polling_sample_end(const cs_awaited *awaited)
{
    cs_message_watch *watch = &polling.watch;
    if (cs_failed_polls < CS_POLLS_PER_SAMPLE || polling.credit < 0 ||
        cs_seconds() > polling.returned_at + pause_seconds || polling.calls != *cs_board_calls ||
        (watch->site && !cs_board_is_polling())) {
        if (cs_board_is_polling())
            cs_board_leave();
        *watch = (cs_message_watch){.is_polling = true};
        polling.credit = 0;
        polling.calls = *cs_board_calls;
    }
    /* A loop may poll for several things in turn. The first that was shown stays. */
    if (!watch->site || watch->awaited.kind == awaited->kind) {
        watch->awaited = *awaited;
        cs_message_watch_turn(watch);
    }
    polling.returned_at = cs_seconds();
}
