/* Notes: how a rank that makes a call without an opening exchange tells those who might be waiting in one.
 *
 * It posts one letter to the next member, and never waits. If some members wait in a call that others did not
 * make, then somewhere a waiting member follows one that did not, and reads its note.
 */
#ifndef CS_TRANSPORT_NOTE_H
#define CS_TRANSPORT_NOTE_H

#include "base/kind.h"
#include "base/place.h"
#include "transport/channel.h"
#include "transport/mail.h"
#include "transport/terms.h"

typedef struct {
    uint64_t sequence;    /* the call's number on the communicator; 0: no note */
    uint64_t last_opened; /* the writer's last call with an opening exchange */
    cs_place place;
    cs_kind kind;
    bool last; /* the writer has let go of the communicator */
} cs_note;

/* What this rank has heard about a channel. */
typedef struct {
    cs_note first, latest; /* from the member before: its first call since its last opening, and its latest */
    int breaker;           /* the lowest member that has declared the channel broken, or -1 */
    int ruling;            /* what a breaker then told all members to do, or -1 */
    uint64_t ruled_sequence; /* with which call */
} cs_news;

/* Announces call `channel->sequence`. The `last` note on a channel also forgets what was heard about it.
 * It does not let the library progress. */
void cs_note_call(const cs_channel *channel, cs_kind kind, cs_place place, bool last);

/* The same, and brings every other member this rank's term of sum `key`. Sets one of `letters` for each of
 * them, as cs_mail_send does. */
void cs_note_term(const cs_channel *channel, cs_kind kind, cs_place place, uint64_t key,
                  const cs_addend *term, cs_letter **letters);

/* Each of these goes to every member, this one included. */
void cs_note_break(const cs_channel *channel);
void cs_note_ruling(const cs_channel *channel, int ruling);

/* Reads the notes that a poll has sorted in. */
void cs_notes_read(void);
cs_news cs_notes_about(const cs_channel *channel);

void cs_notes_stop(void);

#endif
