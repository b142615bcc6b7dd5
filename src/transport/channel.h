/* A channel: the means by which the members of one communicator reach each other.
 *
 * It starts with an id alone, which serves for letters. Desks and tags come with the first blocking call.
 */
#ifndef CS_TRANSPORT_CHANNEL_H
#define CS_TRANSPORT_CHANNEL_H

#include "transport/desk.h"
#include "transport/roster.h"
#include "transport/team.h"

typedef struct {
    cs_spot desk;
    int tag; /* on the private world, for data sent to that member: it chose it, so nothing else of its uses
                it */
} cs_contact;

/* The tag for the letters of opening exchanges comes with the one for data. */
static inline int cs_contact_letter_tag(const cs_contact *contact)
{
    return contact->tag + 1;
}

typedef struct {
    uint64_t id;
    cs_team *team;
    uint64_t sequence;    /* calls begun on the communicator */
    uint64_t last_opened; /* the last of them that took part in an opening exchange */
    uint64_t openings;    /* exchanges by letter */
    uint64_t sums;        /* begun by mail, for nonblocking calls */
    uint32_t tray_number; /* exchanges over the desks */
    int claims[2];        /* by tray: the bytes of payload to fetch before it is filled */
    bool hatches_swapped; /* members write into their peers' hatches, not their own */
    bool has_desks;       /* all members are in one cell */
    bool broken;          /* some members gave up an exchange: there can be no further one */
    cs_contact *contacts; /* by member, or NULL before the channel is attached */
    /* Once it is attached. A cell has desks if it has several members. */
    cs_roster roster;
    cs_cell cell; /* this rank's */
    int seat;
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
    cs_contact own;
    cs_contact *contacts;
} cs_fittings;

/* Attaching takes two steps, with a vote between them. Prepare is local and says whether this rank can.
 * If all can, all gather their contacts into `contacts` and attach; otherwise all abandon. */
bool cs_channel_prepare(const cs_channel *channel, cs_fittings *fittings);
void cs_channel_attach(cs_channel *channel, const cs_fittings *fittings);
void cs_channel_abandon(const cs_fittings *fittings);

/* Gives back the desk and the tag. Local. */
void cs_channel_detach(cs_channel *channel);

/* Where `peer` stands among the members other than `member`. */
static inline int cs_peer_index(int member, int peer)
{
    return peer - (peer > member);
}

/* That of a member of this rank's cell. */
static inline cs_desk *cs_channel_desk(const cs_channel *channel, int member)
{
    return cs_segment_at(channel->contacts[member].desk);
}

/* Its tray of opening `number`. */
static inline cs_tray *cs_channel_tray(const cs_channel *channel, int member, uint32_t number)
{
    return &cs_channel_desk(channel, member)->trays[number & 1];
}

#endif
