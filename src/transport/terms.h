/* The terms of a sum that members send one another. They may come before this rank has begun the sum, or
 * after it has lost interest. Thread-safe. */
#ifndef CS_TRANSPORT_TERMS_H
#define CS_TRANSPORT_TERMS_H

#include <stdbool.h>
#include <stdint.h>

enum { CS_ADDEND_WORDS = 12 };

typedef struct {
    uint64_t words[CS_ADDEND_WORDS];
} cs_addend;

typedef struct cs_terms cs_terms;

/* One term of the sum that `key` names on all members. */
void cs_terms_add(uint64_t key, const cs_addend *term);

/* Adds this rank's own, and says how many there are in all. The result lives until it is closed. */
cs_terms *cs_terms_open(uint64_t key, const cs_addend *own, int count);

/* Their sum, or NULL while some are missing. */
const cs_addend *cs_terms_total(const cs_terms *terms);

void cs_terms_close(cs_terms *terms);

/* Frees those that some member never completed. */
void cs_terms_stop(void);

#endif
