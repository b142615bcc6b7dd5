/* Some libraries put the bytes of some filetypes elsewhere than the standard says, in all their calls alike.
 * Only they can then serve the view, or independent and collective calls would not see the same bytes. */
#ifndef CS_IO_PLACEMENT_H
#define CS_IO_PLACEMENT_H

#include "call/access.h"

/* Local, once the library has set file->view too. Asks it where etypes lie, with MPI_File_get_byte_offset. */
bool cs_placement_agrees(const cs_file *file, MPI_File handle);

#endif
