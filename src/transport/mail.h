/* Letters: small messages between ranks on the private world, for whichever thread looks first.
 *
 * They share one tag and carry their communicator's id, so they need no agreement beforehand.
 */
#ifndef CS_TRANSPORT_MAIL_H
#define CS_TRANSPORT_MAIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On the private world. Tag 0 is the trace's, and those above these are the channels'. */
enum { CS_CREATE_GROUP_TAG = 1, CS_MAIL_TAG };

typedef enum {
    CS_MAIL_ROUND,
    CS_MAIL_NOTE,
    CS_MAIL_ROLL_CALL,
    CS_MAIL_ANSWER,
    CS_MAIL_MUSTER,
    CS_MAIL_SERVICE,
    CS_MAIL_TOPICS
} cs_topic;

typedef struct {
    uint64_t topic;
    uint64_t channel;
    uint64_t serial; /* tells apart the letters of one topic and channel */
} cs_subject;

typedef struct {
    int sender; /* world rank */
    size_t size;
    cs_subject subject;
    char body[];
} cs_letter;

/* Copies the body and returns at once. */
void cs_mail_post(int world_rank, cs_subject subject, const void *body, size_t size);

/* The same for a sender that must know when the letter has left. It discards the letter once that is sent, or
 * else leaves it to the mail. */
cs_letter *cs_mail_send(int world_rank, cs_subject subject, const void *body, size_t size);
bool cs_mail_is_sent(cs_letter *letter);
void cs_mail_leave(cs_letter *letter);

/* Lets the MPI library progress, and sorts in what has arrived. */
void cs_mail_poll(void);

/* The oldest letter on just that subject, or on that topic, that a poll has sorted in; or NULL. */
cs_letter *cs_mail_take(cs_subject subject);
cs_letter *cs_mail_take_from(int world_rank, cs_subject subject);
cs_letter *cs_mail_take_any(cs_topic topic);
void cs_mail_discard(cs_letter *letter);

/* For a reader that must handle letters in their order. A second lock could deadlock with this one, under
 * which the library may run a callback of the program's. */
void cs_mail_lock(void);
void cs_mail_unlock(void);

/* Letters posted less letters received: over the world, zero when none is under way. */
int64_t cs_mail_balance(void);

/* Once none is under way. */
void cs_mail_stop(void);

#endif
