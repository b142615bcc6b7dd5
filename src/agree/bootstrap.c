#include "agree/bootstrap.h"

#include "agree/agreement.h"
#include "agree/service.h"

enum { FIRST_RETRY = 64 };

bool cs_bootstrap(cs_channel *channel, uint32_t call_sum, cs_watchdog *watchdog)
{
    cs_endpoint_setup setup;
    cs_agreement agreement = {0};
    cs_header own = {.call = call_sum, .flags = cs_channel_prepare(channel, &setup) ? 0 : CS_NO_MEMORY},
              agreed;
    channel->next_attach = (uint64_t)cs_max(FIRST_RETRY, 2 * (int64_t)channel->agreements);
    cs_agreement_post(channel, &agreement, &own);
    const bool met = cs_agreement_collect(channel, &agreement, &own, &agreed, watchdog);
    if (!met || (agreed.flags & CS_NO_MEMORY)) {
        cs_channel_abandon(&setup);
        return met;
    }
    cs_service_allgather(channel, &setup.own, sizeof setup.own, setup.endpoints);
    cs_channel_attach(channel, &setup);
    return true;
}
