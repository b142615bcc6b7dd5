#include "model/layout.h"

#include "model/constructors.h"
#include "support/support.h"

enum { MAX_MEMBERS = 3 };

/* Members of different types, one after the other in a shuffled order. Some have no data. */
static typemap roll_struct(dice *source, const record *fields, int records, int depth)
{
    int count = roll(source, 2, MAX_MEMBERS), shares[MAX_MEMBERS], order[MAX_MEMBERS], lengths[MAX_MEMBERS];
    typemap members[MAX_MEMBERS], map = {0};
    MPI_Datatype types[MAX_MEMBERS], handle;
    MPI_Aint offsets[MAX_MEMBERS], next = roll(source, -16, 16);
    roll_parts(source, records, count, shares);
    roll_order(source, count, order);
    for (int i = 0; i < count; i++) {
        int which = order[i], each = shares[which] ? roll_divisor(source, shares[which]) : 1;
        members[which] = roll_layout(source, fields, each, depth - 1);
        types[which] = members[which].handle;
        lengths[which] = shares[which] / each;
        offsets[which] = next - members[which].low;
        next += lengths[which] * members[which].extent + roll(source, 0, 5);
    }
    for (int i = 0; i < count; i++)
        typemap_add_copies(&map, &members[i], offsets[i], lengths[i]);
    MPI_Type_create_struct(count, lengths, offsets, types, &handle);
    typemap_adopt(&map, handle, "struct", &members[0]);
    for (int i = 0; i < count; i++)
        typemap_free(&members[i]);
    return map;
}

static typemap roll_repetition(dice *source, const record *fields, int records, int depth)
{
    static constructor *const constructors[] = {
        roll_contiguous,    roll_vector,         roll_hvector,    roll_indexed,  roll_hindexed,
        roll_indexed_block, roll_hindexed_block, roll_transposed, roll_subarray, roll_darray,
    };
    int copies = depth <= 1 ? records : roll_divisor(source, records);
    typemap child = roll_layout(source, fields, records / copies, depth - 1);
    typemap map = constructors[roll(source, 0, LENGTH(constructors) - 1)](source, &child, copies);
    typemap_free(&child);
    return map;
}

static typemap roll_any(dice *source, const record *fields, int records, int depth)
{
    if (depth <= 0 && records == 1)
        return roll_record_layout(source, fields);
    if (depth > 0 && one_in(source, 6))
        return roll_struct(source, fields, records, depth);
    return roll_repetition(source, fields, records, depth);
}

typemap roll_layout(dice *source, const record *fields, int records, int depth)
{
    for (;;) {
        typemap map = roll_any(source, fields, records, depth);
        /* Bounds inherited from a resized member may not cover the data. */
        MPI_Aint span = map.high - map.low;
        if (map.extent < span || (depth > 0 && one_in(source, 5))) {
            MPI_Aint lower_bound = map.low + roll(source, -12, 4);
            map = resize(&map, lower_bound, span + roll(source, 0, 12));
        }
        /* Gaps multiply from level to level, and large buffers make the test slow. */
        if (map.extent <= 4 * map.size + 8)
            return map;
        typemap_free(&map);
    }
}
