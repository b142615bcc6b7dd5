/* Windowed exchange. A rank meets its peers in the order of a tournament, skips empty blocks, and keeps
 * several nonblocking messages in flight in each direction. Blocks are cut into segments. Between nodes, the
 * blocks for a rank's own node go through the FIFOs meanwhile, as in `shared_memory`.
 *
 * Serves:  any layout, any number of ranks and nodes, in place or not.
 * Cost:    a message for each segment, each byte moved once; at most 8 MiB of scratch memory,
 *          for blocks that are not dense or are sent in place.
 * Best at: medium and large blocks, and sparse exchanges, between nodes.
 */
#include "coll/common/windowed.h"

const cs_algorithm cs_algorithm_windowed = {
    .offer = {.name = "windowed",
              .serves = CS_SERVES_EXCHANGES,
              .help = "several nonblocking messages in flight, peer after peer; skips empty blocks",
              .parameters = CS_WINDOWED_PARAMETERS},
    .barred_by = CS_NO_STAGING,
    .prepare = cs_staging_prepare,
    .run = cs_windowed_run,
    .cost = cs_windowed_cost,
};
