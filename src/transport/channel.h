/* A channel: the means by which the members of one communicator reach each other.
 *
 * It starts with an id alone, which serves for letters. Desks and tags come with the first blocking call.
 */
#ifndef CS_TRANSPORT_CHANNEL_H
#define CS_TRANSPORT_CHANNEL_H

#include "transport/shm/mailbox.h"
#include "transport/topo/node_map.h"
#include "transport/topo/team.h"

typedef struct {
    cs_shm_offset mailbox;
    int tag; /* on the private world, for data sent to that member: it chose it, so nothing else of its uses
                it */
} cs_endpoint;

/* The tag for the letters of opening exchanges comes with the one for data. */
static inline int cs_endpoint_agreement_tag(const cs_endpoint *contact)
{
    return contact->tag + 1;
}

typedef struct {
    uint64_t id;
    cs_team *team;
    uint64_t sequence;      /* calls begun on the communicator */
    uint64_t last_agreed;   /* the last of them that took part in an opening exchange */
    uint64_t agreements;    /* exchanges by letter */
    uint64_t sums;          /* begun by mail, for nonblocking calls */
    uint32_t slot_number;   /* exchanges over the desks */
    int claims[2];          /* by tray: the bytes of payload to fetch before it is filled */
    bool fastboxes_swapped; /* members write into their peers' hatches, not their own */
    bool is_intranode;      /* all members are in one cell */
    bool broken;            /* some members gave up an exchange: there can be no further one */
    cs_endpoint *endpoints; /* by member, or NULL before the channel is attached */
    /* Once it is attached. A cell has desks if it has several members. */
    cs_node_map node_map;
    cs_node_group node_group; /* this rank's */
    int local_rank;
} cs_channel;

/* Only the thread that is in a call changes the sequence, but one that intrudes reads it for its finding. */
static inline uint64_t cs_channel_sequence(const cs_channel *channel)
{
    return __atomic_load_n(&channel->sequence, __ATOMIC_RELAXED);
}

static inline void cs_channel_set_sequence(cs_channel *channel, uint64_t sequence)
{
    __atomic_store_n(&channel->sequence, sequence, __ATOMIC_RELAXED);
}

/* What a rank brings to attach a channel. */
typedef struct {
    cs_endpoint own;
    cs_endpoint *endpoints;
} cs_endpoint_setup;

/* Attaching takes two steps, with a vote between them. Prepare is local and says whether this rank can.
 * If all can, all gather their contacts into `contacts` and attach; otherwise all abandon. */
bool cs_channel_prepare(const cs_channel *channel, cs_endpoint_setup *setup);
void cs_channel_attach(cs_channel *channel, const cs_endpoint_setup *setup);
void cs_channel_abandon(const cs_endpoint_setup *setup);

/* Gives back the desk and the tag. Local. */
void cs_channel_detach(cs_channel *channel);

/* Where `peer` stands among the members other than `member`. */
static inline int cs_peer_index(int member, int peer)
{
    return peer - (peer > member);
}

/* That of a member of this rank's cell. */
static inline cs_mailbox *cs_channel_mailbox(const cs_channel *channel, int member)
{
    return cs_segment_at(channel->endpoints[member].mailbox);
}

/* Its tray of opening `number`. */
static inline cs_mailbox_slot *cs_channel_slot(const cs_channel *channel, int member, uint32_t number)
{
    return &cs_channel_mailbox(channel, member)->slots[number & 1];
}

#endif
