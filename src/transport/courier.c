#include "transport/courier.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/real.h"
#include "transport/mail.h"
#include "transport/pause.h"

/* The watch reads the mail, which a brief wait need not fetch. */
enum { TESTS_PER_LOOK = 32 };

static bool await(MPI_Request *request, MPI_Status *status, cs_watch *watch)
{
    int done;
    for (unsigned pauses = 0; cs_real.Test(request, &done, status) == MPI_SUCCESS && !done;) {
        cs_pause_between_tests(&pauses);
        if (pauses % TESTS_PER_LOOK)
            continue;
        cs_mail_poll();
        if (!watch->keep_waiting(watch))
            return false;
    }
    return true;
}

/* A send cannot be taken back, so it goes from a copy that may be left to the library. */
static char *send_letter(const cs_channel *channel, const cs_errand *errand, MPI_Request *request)
{
    const cs_trailer trailer = {channel->id, errand->serial, errand->envelope};
    const size_t bytes = (size_t)errand->leaving_bytes;
    /* Peers depend on the letter, and the library could not send it without memory either. */
    char *letter;
    while (!(letter = malloc(bytes + sizeof trailer)))
        usleep(1000);
    if (bytes)
        memcpy(letter, errand->leaving, bytes);
    memcpy(letter + bytes, &trailer, sizeof trailer);
    PMPI_Isend(letter, (int)(bytes + sizeof trailer), MPI_BYTE, channel->team->world_ranks[errand->to],
               cs_contact_letter_tag(&channel->contacts[errand->to]), cs_world.comm, request);
    return letter;
}

static bool receive_letter(const cs_channel *channel, cs_errand *errand, cs_watch *watch)
{
    cs_trailer trailer;
    do {
        MPI_Request request;
        MPI_Status status;
        int bytes;
        PMPI_Irecv(errand->coming, CS_LETTER_BYTES, MPI_BYTE, channel->team->world_ranks[errand->from],
                   cs_contact_letter_tag(&channel->contacts[channel->team->member]), cs_world.comm, &request);
        if (!await(&request, &status, watch)) {
            PMPI_Cancel(&request);
            cs_real.Wait(&request, MPI_STATUS_IGNORE);
            return false;
        }
        PMPI_Get_count(&status, MPI_BYTE, &bytes);
        errand->coming_bytes = bytes - (int64_t)sizeof trailer;
        memcpy(&trailer, errand->coming + errand->coming_bytes, sizeof trailer);
    } while (trailer.channel != channel->id || trailer.serial != errand->serial);
    errand->envelope = trailer.envelope;
    return true;
}

bool cs_courier_run(const cs_channel *channel, cs_errand *errand, cs_watch *watch)
{
    if (errand->to < 0)
        return errand->from < 0 || receive_letter(channel, errand, watch);
    MPI_Request request;
    char *letter = send_letter(channel, errand, &request);
    const bool met = (errand->from < 0 || receive_letter(channel, errand, watch)) &&
                     await(&request, MPI_STATUS_IGNORE, watch);
    int sent = met;
    if (!sent)
        cs_real.Test(&request, &sent, MPI_STATUS_IGNORE);
    /* The library may still read the letter of a send that is under way. */
    /* NOLINTBEGIN(clang-analyzer-unix.Malloc) */
    if (sent)
        free(letter);
    else
        cs_real.Request_free(&request);
    return met;
    /* NOLINTEND(clang-analyzer-unix.Malloc) */
}
