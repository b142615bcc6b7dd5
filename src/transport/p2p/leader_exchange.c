#include "transport/p2p/leader_exchange.h"

#include "base/memory.h"
#include "base/real.h"
#include "transport/p2p/control.h"
#include "transport/wait.h"

/* The watch reads the mail, which a brief wait need not fetch. */
enum { TESTS_PER_LOOK = 32 };

/* A whole cell waits for its leader, who is therefore slow to give way. */
enum { TESTS_PER_PAUSE = 4 };

/* A letter goes in sheets that TCP sends without first asking the receiver. Only its last is not full. */
enum { SHEET_BYTES = 62 * CS_KIB, MOST_SHEETS = CS_LETTER_BYTES / SHEET_BYTES + 1 };

typedef struct {
    char *message;
    int sheets;
    MPI_Request requests[MOST_SHEETS];
} dispatch;

static bool await(MPI_Request *request, MPI_Status *status, cs_watchdog *watchdog)
{
    int done;
    for (unsigned tests = 1, pauses = 0; cs_real.Test(request, &done, status) == MPI_SUCCESS && !done;
         tests++) {
        if (tests % TESTS_PER_PAUSE == 0)
            cs_pause_between_tests(&pauses);
        if (tests % TESTS_PER_LOOK)
            continue;
        cs_control_poll();
        if (!watchdog->keep_waiting(watchdog))
            return false;
    }
    return true;
}

/* A send cannot be taken back, so it goes from a copy that may be left to the library. */
static void send_letter(const cs_channel *channel, const cs_errand *errand, dispatch *sent)
{
    const cs_trailer trailer = {channel->id, errand->serial, errand->header};
    const int64_t bytes = errand->leaving_bytes + (int64_t)sizeof trailer;
    char *message = cs_must_allocate((size_t)bytes);
    if (errand->leaving_bytes)
        memcpy(message, errand->leaving, (size_t)errand->leaving_bytes);
    memcpy(message + errand->leaving_bytes, &trailer, sizeof trailer);
    int sheets = 0;
    for (int64_t at = 0; at <= bytes; at += SHEET_BYTES)
        PMPI_Isend(message + at, (int)cs_min(SHEET_BYTES, bytes - at), MPI_BYTE,
                   channel->team->world_ranks[errand->to],
                   cs_endpoint_agreement_tag(&channel->endpoints[errand->to]), cs_world.comm,
                   &sent->requests[sheets++]);
    sent->message = message;
    sent->sheets = sheets;
}

/* Frees the letter, unless the library may still read it. */
static void let_go(dispatch *sent)
{
    bool all_gone = true;
    for (int sheet = 0; sheet < sent->sheets; sheet++) {
        int gone = sent->requests[sheet] == MPI_REQUEST_NULL;
        if (!gone)
            cs_real.Test(&sent->requests[sheet], &gone, MPI_STATUS_IGNORE);
        if (!gone)
            cs_real.Request_free(&sent->requests[sheet]);
        all_gone &= gone != 0;
    }
    if (all_gone)
        free(sent->message);
}

/* The bytes of the next letter, or -1 where the watch gave up. */
static int64_t receive_sheets(const cs_channel *channel, const cs_errand *errand, cs_watchdog *watchdog)
{
    int64_t received = 0;
    for (int bytes = SHEET_BYTES; bytes == SHEET_BYTES; received += bytes) {
        MPI_Request request;
        MPI_Status status;
        PMPI_Irecv(errand->coming + received, (int)cs_min(SHEET_BYTES, CS_LETTER_BYTES - received), MPI_BYTE,
                   channel->team->world_ranks[errand->from],
                   cs_endpoint_agreement_tag(&channel->endpoints[channel->team->member]), cs_world.comm,
                   &request);
        if (!await(&request, &status, watchdog)) {
            PMPI_Cancel(&request);
            cs_real.Wait(&request, MPI_STATUS_IGNORE);
            return -1;
        }
        PMPI_Get_count(&status, MPI_BYTE, &bytes);
    }
    return received;
}

/* What a rank that gave up left unread of a letter may be shorter than a trailer. */
static bool receive_letter(const cs_channel *channel, cs_errand *errand, cs_watchdog *watchdog)
{
    for (int64_t bytes; (bytes = receive_sheets(channel, errand, watchdog)) >= 0;) {
        cs_trailer trailer;
        errand->coming_bytes = bytes - (int64_t)sizeof trailer;
        if (errand->coming_bytes < 0)
            continue;
        memcpy(&trailer, errand->coming + errand->coming_bytes, sizeof trailer);
        if (trailer.channel == channel->id && trailer.serial == errand->serial) {
            errand->header = trailer.header;
            return true;
        }
    }
    return false;
}

bool cs_courier_run(const cs_channel *channel, cs_errand *errand, cs_watchdog *watchdog)
{
    dispatch sent = {0};
    if (errand->to >= 0)
        send_letter(channel, errand, &sent);
    bool met = errand->from < 0 || receive_letter(channel, errand, watchdog);
    for (int sheet = 0; met && sheet < sent.sheets; sheet++)
        met = await(&sent.requests[sheet], MPI_STATUS_IGNORE, watchdog);
    let_go(&sent);
    return met; /* NOLINT(clang-analyzer-unix.Malloc) */
}
