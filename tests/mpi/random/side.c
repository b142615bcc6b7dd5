#include "random/side.h"

#include <stdlib.h>

#include "model/constructors.h"
#include "model/layout.h"

static typemap roll_type(dice *source, const record *fields, int grain, layouts allowed)
{
    if (allowed == PREDEFINED)
        return record_predefined(fields);
    int depth = roll(source, 0, 4);
    typemap type = roll_layout(source, fields, depth ? roll_divisor(source, grain) : 1, depth);
    if (allowed == ALSO_BACKWARDS && one_in(source, 16))
        return resize(&type, 0, -type.extent);
    return type;
}

static void place_blocks(dice *source, side *arguments, placement how)
{
    int order[MAX_RANKS];
    roll_order(source, arguments->peers, order);
    bool loose = how != IN_A_ROW && !one_in(source, 3);
    int next = loose && one_in(source, 2) ? -roll(source, 0, arguments->counts[0] * arguments->peers + 3) : 0;
    for (int i = 0; i < arguments->peers; i++) {
        int peer = loose ? order[i] : i;
        block *part = &arguments->blocks[peer];
        int start = how == AT_BYTES ? next - (int)part->type->low : next;
        arguments->displacements[peer] = start;
        part->offset = how == AT_BYTES ? start : start * part->type->extent;
        next += how == AT_BYTES ? part->count * (int)part->type->extent : part->count;
        next += loose ? roll(source, 0, 2) : 0;
    }
}

side *roll_side(dice *source, const record *fields, int grain, const int *records, int peers, placement how,
                layouts allowed)
{
    side *arguments = allocate(1, sizeof *arguments);
    arguments->peers = peers;
    arguments->type_count = how == AT_BYTES ? roll(source, 1, peers) : 1;
    for (int i = 0; i < arguments->type_count; i++)
        arguments->types[i] = roll_type(source, fields, grain, allowed);
    for (int peer = 0; peer < peers; peer++) {
        const typemap *type = &arguments->types[roll(source, 0, arguments->type_count - 1)];
        arguments->counts[peer] = (int)((MPI_Aint)records[peer] * record_size(fields) / type->size);
        arguments->handles[peer] = type->handle;
        arguments->blocks[peer] = (block){type, arguments->counts[peer], 0};
    }
    place_blocks(source, arguments, how);
    arguments->memory = buffer_create(source, arguments->blocks, peers, one_in(source, 4) ? 1 : 16);
    return arguments;
}

static unsigned char *roll_stream(const block *part, dice contents)
{
    unsigned char *stream = allocate(block_bytes(part), 1);
    roll_bytes(&contents, block_bytes(part), stream);
    return stream;
}

void side_fill(side *arguments, int peer, dice contents)
{
    unsigned char *stream = roll_stream(&arguments->blocks[peer], contents);
    buffer_fill(&arguments->memory, &arguments->blocks[peer], stream);
    free(stream);
}

void side_expect(side *arguments, int peer, dice contents)
{
    unsigned char *stream = roll_stream(&arguments->blocks[peer], contents);
    buffer_expect(&arguments->memory, &arguments->blocks[peer], stream);
    free(stream);
}

void side_verify(side *arguments, const char *name)
{
    buffer_verify(&arguments->memory, name, arguments->blocks, arguments->peers);
    for (int peer = 0; peer < arguments->peers; peer++)
        EXPECT(arguments->counts[peer] == arguments->blocks[peer].count);
    for (int i = 0; i < arguments->type_count; i++)
        typemap_free(&arguments->types[i]);
    free(arguments);
}
