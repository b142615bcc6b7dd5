#include "check/conflict.h"

#include <inttypes.h>

#include "base/real.h"
#include "call/access.h"

cs_outcome cs_report_conflict(cs_call *call)
{
    const cs_access *access = call->access;
    const int64_t byte = access->conflict, before = cs_access_bytes_before(access, byte);
    const int writes_it = cs_access_bytes_before(access, byte + 1) > before;
    cs_inquiry inquiry;
    if (!cs_inquiry_open(&inquiry, call))
        return cs_inquiry_close(&inquiry);
    int up_to_here, writers;
    cs_real.Scan(&writes_it, &up_to_here, 1, MPI_INT, MPI_SUM, inquiry.meeting);
    cs_real.Allreduce(&writes_it, &writers, 1, MPI_INT, MPI_SUM, inquiry.meeting);
    cs_draft draft = cs_draft_begin(CS_CODE_WRITE_CONFLICT, CS_SEVERITY_WARNING);
    if (writes_it && up_to_here <= 2)
        cs_draft_self(&draft, call, 0, "buf", -1,
                      "writes byte %" PRId64 " of the file, as byte %" PRId64 " of %s", byte, before,
                      cs_name_block(access->memory).text);
    if (writes_it && up_to_here == 1) {
        if (writers > 2)
            cs_draft_detail(&draft, "%d more rank%s it too.", writers - 2,
                            writers == 3 ? " writes" : "s write");
        cs_draft_hint(&draft, "which rank's data the file keeps is not defined. Do the views or offsets "
                              "include ghost cells, or leave out the rank? Where all ranks hold the same "
                              "data, let one write it and the others pass a count of 0.");
    }
    cs_inquiry_report(&inquiry, &draft);
    return cs_inquiry_close(&inquiry);
}
