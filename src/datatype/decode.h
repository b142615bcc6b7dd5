/* Turns a datatype's constructors into its layout and signature. */
#ifndef CS_DATATYPE_DECODE_H
#define CS_DATATYPE_DECODE_H

#include "datatype/decoded.h"

/* Fills all of *type but its serial, for a valid handle. False, with nothing to free, for what
 * CS_TYPE_UNDECODED stands for. */
bool cs_type_decode(MPI_Datatype handle, cs_type *type);

/* Frees what cs_type_decode allocated. */
void cs_type_discard(const cs_type *type);

#endif
