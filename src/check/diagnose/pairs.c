#include "check/diagnose/pairs.h"

#include <limits.h>
#include <stdlib.h>

/* Signatures travel in these units, which keeps them aligned and their offsets small. */
typedef uint64_t word;

static cs_claim claim_of(const cs_block *block)
{
    if (!block->bytes)
        return (cs_claim){0};
    size_t signature_bytes;
    cs_signature_of(block->type, &signature_bytes);
    return (cs_claim){block->count, block->bytes, block->type->exact, (int64_t)signature_bytes,
                      block->type->flags};
}

static cs_claims *exchange_claims(cs_diagnosis *diagnosis, const cs_pairing *pairing)
{
    const int size = diagnosis->team->size;
    cs_claims *claims = cs_diagnosis_allocate(diagnosis, 2 * (size_t)size * sizeof *claims);
    if (!claims)
        return NULL;
    cs_claims *own = claims + size;
    for (int member = 0; member < size; member++)
        own[member] = (cs_claims){claim_of(pairing->sent_to(diagnosis->call, member)),
                                  claim_of(pairing->expected_from(diagnosis->call, member))};
    for (int distance = 0; distance < size; distance++)
        cs_service_shift(&diagnosis->service, distance, &own[cs_team_ahead(diagnosis->team, distance)],
                         sizeof *own, &claims[cs_team_ahead(diagnosis->team, -distance)], sizeof *claims);
    return claims;
}

static int signature_words(cs_claim sent, cs_claim expected)
{
    const bool needed = sent.bytes && sent.bytes == expected.bytes && sent.exact != expected.exact;
    return needed ? (int)cs_divide_up(sent.signature_bytes, sizeof(word)) : 0;
}

/* The signatures that peers send this rank, where only they can tell how a pair differs. */
typedef struct {
    int *counts, *offsets; /* by member, in words */
    word *words;
} signatures;

static bool exchange_signatures(cs_diagnosis *diagnosis, const cs_pairing *pairing, const cs_claims *claims,
                                signatures *received)
{
    const ptrdiff_t size = diagnosis->team->size;
    const cs_claims *own = claims + size;
    int *counts = cs_diagnosis_allocate(diagnosis, 4 * (size_t)size * sizeof *counts);
    *received = (signatures){.counts = counts};
    if (!counts)
        return false;
    int *offsets = received->offsets = counts + size, *send_counts = offsets + size,
        *send_offsets = send_counts + size;
    int64_t total = 0;
    for (int member = 0; member < size; member++) {
        offsets[member] = (int)total;
        total += counts[member] = signature_words(claims[member].peer_sends, own[member].peer_expects);
        send_offsets[member] = (int)total;
        total += send_counts[member] = signature_words(own[member].peer_sends, claims[member].peer_expects);
    }
    word *words =
        cs_diagnosis_allocate(diagnosis, total < INT_MAX / 2 ? 2 * (size_t)total * sizeof(word) : SIZE_MAX);
    if (!(received->words = words))
        return false;
    word *outgoing = words + total;
    for (int member = 0; member < size; member++) {
        if (!send_counts[member])
            continue;
        size_t bytes;
        const void *signature = cs_signature_of(pairing->sent_to(diagnosis->call, member)->type, &bytes);
        memcpy(outgoing + send_offsets[member], signature, bytes);
    }
    for (int distance = 0; distance < size; distance++) {
        const int to = cs_team_ahead(diagnosis->team, distance),
                  from = cs_team_ahead(diagnosis->team, -distance);
        cs_service_shift(&diagnosis->service, distance, outgoing + send_offsets[to],
                         (size_t)send_counts[to] * sizeof(word), words + offsets[from],
                         (size_t)counts[from] * sizeof(word));
    }
    return true;
}

static cs_grade grade_pair(const cs_pairing *pairing, cs_claim sent, const cs_block *expected,
                           const word *signature, cs_parting *parting)
{
    if (sent.bytes != expected->bytes ||
        (pairing->same_counts && sent.bytes && sent.count != expected->count))
        return pairing->types_only ? CS_PAIR_MATCHES : CS_PAIR_OTHER_COUNTS;
    if (!signature)
        return CS_PAIR_MATCHES;
    size_t bytes;
    *parting = cs_signatures_compare(signature, cs_signature_of(expected->type, &bytes), sent.bytes);
    if (parting->likeness == CS_SIGNATURES_MATCH)
        return CS_PAIR_MATCHES;
    return parting->likeness == CS_SIGNATURES_ALIAS ? CS_PAIR_ALIASED : CS_PAIR_OTHER_TYPES;
}

/* Leaves in `comparison` the worst of the pairs in which this rank receives. */
static void grade_own_pairs(const cs_diagnosis *diagnosis, const cs_pairing *pairing,
                            const signatures *received, cs_comparison *comparison)
{
    const int self = diagnosis->team->member;
    for (int member = 0; member < diagnosis->team->size; member++) {
        cs_parting parting = {0};
        const word *signature = received->counts[member] ? received->words + received->offsets[member] : NULL;
        const cs_grade grade = comparison->grades[member] =
            grade_pair(pairing, comparison->claims[member].peer_sends,
                       pairing->expected_from(diagnosis->call, member), signature, &parting);
        if (pairing->symmetric && member > self)
            continue;
        if (grade > comparison->grade) {
            comparison->grade = grade;
            comparison->pairs = 0;
        }
        if (grade == comparison->grade && (!comparison->pairs || comparison->sender == self)) {
            comparison->sender = member;
            comparison->parting = parting;
        }
        comparison->pairs += grade == comparison->grade;
    }
}

static void agree_on_worst(const cs_diagnosis *diagnosis, cs_comparison *comparison)
{
    const int64_t size = diagnosis->team->size, self = diagnosis->team->member;
    int grade = (int)comparison->grade;
    cs_service_allreduce(&diagnosis->service, &grade, 1, MPI_INT, MPI_MAX);
    const bool has_worst = (int)comparison->grade == grade;
    /* A pair of two ranks says more than a rank's own block. */
    const int64_t rank_of_pair = ((comparison->sender == self) * size + comparison->sender) * size + self;
    int64_t pairs = has_worst ? comparison->pairs : 0, first = has_worst ? rank_of_pair : INT64_MAX;
    cs_service_allreduce(&diagnosis->service, &pairs, 1, MPI_INT64_T, MPI_SUM);
    cs_service_allreduce(&diagnosis->service, &first, 1, MPI_INT64_T, MPI_MIN);
    comparison->grade = (cs_grade)grade;
    comparison->pairs = pairs;
    comparison->sender = (int)(first / size % size);
    comparison->receiver = (int)(first % size);
    cs_claim both[] = {comparison->claims[comparison->sender].peer_sends,
                       comparison->claims[size + comparison->sender].peer_expects};
    cs_service_bcast(&diagnosis->service, both, sizeof both, comparison->receiver);
    comparison->sent = both[0];
    comparison->expected = both[1];
}

bool cs_compare_pairs(cs_diagnosis *diagnosis, const cs_pairing *pairing, cs_comparison *comparison)
{
    *comparison = (cs_comparison){.claims = exchange_claims(diagnosis, pairing)};
    signatures received = {0};
    if (comparison->claims && exchange_signatures(diagnosis, pairing, comparison->claims, &received) &&
        (comparison->grades =
             cs_diagnosis_allocate(diagnosis, (size_t)diagnosis->team->size * sizeof(cs_grade)))) {
        grade_own_pairs(diagnosis, pairing, &received, comparison);
        agree_on_worst(diagnosis, comparison);
    }
    free(received.counts);
    free(received.words);
    if (comparison->grade == CS_PAIR_MATCHES)
        cs_comparison_free(comparison);
    return comparison->grade != CS_PAIR_MATCHES;
}

void cs_comparison_free(cs_comparison *comparison)
{
    free(comparison->claims);
    free(comparison->grades);
}
