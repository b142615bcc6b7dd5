/* Compares, for every pair of members, the block that one sends with the block that the other expects. */
#ifndef CS_CHECK_DIAGNOSE_PAIRS_H
#define CS_CHECK_DIAGNOSE_PAIRS_H

#include "check/diagnose/diagnosis.h"
#include "datatype/signature.h"

/* A block, as far as another rank can know it. All zero where it is empty. */
typedef struct {
    int64_t count, bytes;
    uint64_t exact;
    int64_t signature_bytes;
    uint64_t flags; /* the type's */
} cs_claim;

typedef enum { CS_PAIR_MATCHES, CS_PAIR_ALIASED, CS_PAIR_OTHER_TYPES, CS_PAIR_OTHER_COUNTS } cs_grade;

/* What is compared: this rank's blocks, by member. */
typedef struct {
    const cs_block *(*sent_to)(const cs_call *call, int member);
    const cs_block *(*expected_from)(const cs_call *call, int member);
    bool same_counts; /* equal bytes are not enough */
    bool symmetric;   /* the pairs (i, j) and (j, i) are one */
    bool types_only;  /* pairs that differ in their counts count as matches */
} cs_pairing;

/* What a member learns about each of its peers. */
typedef struct {
    cs_claim peer_sends, peer_expects;
} cs_claims;

typedef struct {
    /* The same on all members: the worst grade, how many pairs have it, and the first of them. */
    cs_grade grade;
    int64_t pairs;
    int sender, receiver;
    cs_claim sent, expected;
    /* This rank's own. */
    cs_parting parting; /* of the first pair's signatures, on its receiver */
    cs_claims *claims;  /* by member */
    cs_grade *grades;   /* of the blocks that it receives, by member */
} cs_comparison;

/* Collective. False, with nothing to free, where all pairs match or a member has no memory. */
bool cs_compare_pairs(cs_diagnosis *diagnosis, const cs_pairing *pairing, cs_comparison *comparison);
void cs_comparison_free(cs_comparison *comparison);

#endif
