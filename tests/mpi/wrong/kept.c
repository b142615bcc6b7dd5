/* Datatypes that a case need not free. */
#include "wrong/wrong.h"

static MPI_Datatype kept[32];
static int kept_count;

MPI_Datatype keep(MPI_Datatype type)
{
    EXPECT(kept_count < LENGTH(kept));
    MPI_Type_commit(&type);
    return kept[kept_count++] = type;
}

MPI_Datatype vector_of(int count, int length, int stride, MPI_Datatype type)
{
    MPI_Type_vector(count, length, stride, type, &type);
    return keep(type);
}

MPI_Datatype resized(MPI_Datatype type, MPI_Aint extent)
{
    MPI_Type_create_resized(type, 0, extent, &type);
    return keep(type);
}

MPI_Datatype record_of(MPI_Datatype first, MPI_Datatype second)
{
    MPI_Datatype type;
    MPI_Type_create_struct(2, ones, (const MPI_Aint[]){0, 8}, TYPES(first, second), &type);
    return keep(type);
}

void free_kept_types(void)
{
    while (kept_count)
        MPI_Type_free(&kept[--kept_count]);
}
