/* The partial sums of nonblocking agreements whose members send each other their headers. A header may come
 * before this rank has started the agreement, or after it has lost interest. Thread-safe. */
#ifndef CS_AGREE_PARTIAL_H
#define CS_AGREE_PARTIAL_H

#include "agree/header.h"

typedef struct cs_partial cs_partial;

/* One header of the agreement that `key` names on all members. */
void cs_partial_add(uint64_t key, const cs_iheader *header);

/* Adds this rank's own, and says how many there are in all. The result lives until it is closed. */
cs_partial *cs_partial_open(uint64_t key, const cs_iheader *own, int count);

/* Their sum, or NULL while some are missing. */
const cs_iheader *cs_partial_total(const cs_partial *partial);

void cs_partial_close(cs_partial *partial);

/* Frees those that some member never completed. */
void cs_partials_stop(void);

#endif
