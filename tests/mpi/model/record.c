#include "model/record.h"

#include "support/support.h"

record record_of(MPI_Datatype basic, int size)
{
    return (record){.count = 1, .fields = {{basic, size}}, .predefined = basic};
}

record record_of_pair(MPI_Datatype pair, MPI_Datatype value, int size)
{
    int index_size = (int)sizeof(int);
    return (record){.count = 2,
                    .fields = {{value, size}, {MPI_INT, index_size}},
                    .predefined = pair,
                    .second_offset = size < index_size ? index_size : size};
}

static field roll_field(dice *source)
{
    const field basics[] = {
        {MPI_BYTE, 1},
        {MPI_CHAR, 1},
        {MPI_SHORT, sizeof(short)},
        {MPI_INT, sizeof(int)},
        {MPI_FLOAT, sizeof(float)},
        {MPI_UINT64_T, 8},
        {MPI_DOUBLE, sizeof(double)},
        {MPI_LONG_DOUBLE, sizeof(long double)},
        {MPI_C_DOUBLE_COMPLEX, 2 * sizeof(double)},
    };
    return basics[roll(source, 0, LENGTH(basics) - 1)];
}

record roll_record(dice *source)
{
    if (one_in(source, 2)) {
        field only = roll_field(source);
        return record_of(only.type, only.size);
    }
    if (one_in(source, 3)) {
        const record pairs[] = {
            record_of_pair(MPI_2INT, MPI_INT, sizeof(int)),
            record_of_pair(MPI_SHORT_INT, MPI_SHORT, sizeof(short)),
            record_of_pair(MPI_LONG_INT, MPI_LONG, sizeof(long)),
            record_of_pair(MPI_FLOAT_INT, MPI_FLOAT, sizeof(float)),
            record_of_pair(MPI_DOUBLE_INT, MPI_DOUBLE, sizeof(double)),
            record_of_pair(MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE, sizeof(long double)),
        };
        return pairs[roll(source, 0, LENGTH(pairs) - 1)];
    }
    record mixed = {.count = roll(source, 2, MAX_FIELDS), .predefined = MPI_DATATYPE_NULL};
    for (int i = 0; i < mixed.count; i++)
        mixed.fields[i] = roll_field(source);
    return mixed;
}

int record_size(const record *fields)
{
    int size = 0;
    for (int i = 0; i < fields->count; i++)
        size += fields->fields[i].size;
    return size;
}

typemap record_predefined(const record *fields)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    typemap map = {0};
    typemap_add_piece(&map, 0, fields->fields[0].size);
    if (fields->count == 2)
        typemap_add_piece(&map, fields->second_offset, fields->fields[1].size);
    MPI_Type_get_name(fields->predefined, name, &length);
    typemap_adopt(&map, fields->predefined, name, NULL);
    return map;
}

typemap roll_record_layout(dice *source, const record *fields)
{
    if (fields->predefined != MPI_DATATYPE_NULL && !one_in(source, 3))
        return record_predefined(fields);

    int order[MAX_FIELDS], ones[MAX_FIELDS];
    MPI_Aint offsets[MAX_FIELDS] = {0}, next = 0;
    MPI_Datatype types[MAX_FIELDS], handle;
    bool packed = one_in(source, 2), shuffled = one_in(source, 3);
    roll_order(source, fields->count, order);
    for (int i = 0; i < fields->count; i++) {
        int which = shuffled ? order[i] : i;
        offsets[which] = next + (packed ? 0 : roll(source, 0, 3));
        next = offsets[which] + fields->fields[which].size;
    }

    typemap map = {0};
    for (int i = 0; i < fields->count; i++) {
        ones[i] = 1;
        types[i] = fields->fields[i].type;
        typemap_add_piece(&map, offsets[i], fields->fields[i].size);
    }
    MPI_Type_create_struct(fields->count, ones, offsets, types, &handle);
    typemap_adopt(&map, handle, "record", NULL);
    return map;
}
