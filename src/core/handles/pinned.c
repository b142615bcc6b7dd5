#include "core/handles/pinned.h"

#include "base/map.h"
#include "base/memory.h"
#include "base/real.h"

typedef struct {
    cs_map_entry entry;
    int count;
    bool is_freed;
} pin;

atomic_int cs_pinned_handles;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cs_map types, ops;

/* Returns whether the handle is now to be freed. */
static bool add_pins(cs_map *map, uint64_t handle, int more)
{
    pthread_mutex_lock(&lock);
    pin *found = cs_map_find(map, handle);
    if (!found) {
        found = cs_must_allocate(sizeof *found);
        *found = (pin){0};
        while (!cs_map_add(map, &found->entry, handle))
            cs_await_memory();
    }
    cs_pinned_handles += more;
    found->count += more;
    const bool is_due = !found->count && found->is_freed;
    if (!found->count) {
        cs_map_remove(map, &found->entry);
        free(found);
    }
    pthread_mutex_unlock(&lock);
    return is_due;
}

static void add_pins_to_all(const cs_call *call, int more)
{
    const cs_flow *const flows[] = {&call->send, &call->receive};
    const cs_type *last = NULL;
    for (size_t flow = 0; flow < CS_LENGTH(flows); flow++) {
        for (int index = 0; index < flows[flow]->count; index++) {
            const cs_block *block = &flows[flow]->blocks[index];
            if (!block->bytes || block->type == last || (block->type->flags & CS_TYPE_PREDEFINED))
                continue;
            last = block->type;
            MPI_Datatype type = last->handle;
            if (add_pins(&types, (uintptr_t)type, more))
                cs_real.Type_free(&type);
        }
    }
    MPI_Op op = call->arguments->op;
    if ((call->shape->traits & CS_REDUCES) && !call->op && add_pins(&ops, (uintptr_t)op, more))
        cs_real.Op_free(&op);
}

void cs_pin_handles(const cs_call *call)
{
    add_pins_to_all(call, 1);
}

void cs_unpin_handles(const cs_call *call)
{
    add_pins_to_all(call, -1);
}

/* MPICH's MPI_Type_get_contents gives the program more references under one handle. One is enough to keep. */
static bool put_off(const cs_map *map, uint64_t handle)
{
    pthread_mutex_lock(&lock);
    pin *found = cs_map_find(map, handle);
    const bool is_put_off = found && !found->is_freed;
    if (is_put_off)
        found->is_freed = true;
    pthread_mutex_unlock(&lock);
    return is_put_off;
}

int cs_pinned_type_free(MPI_Datatype *type)
{
    if (!cs_pinned_handles || !type || !put_off(&types, (uintptr_t)*type))
        return cs_real.Type_free(type);
    *type = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

int cs_pinned_op_free(MPI_Op *op)
{
    if (!cs_pinned_handles || !op || !put_off(&ops, (uintptr_t)*op))
        return cs_real.Op_free(op);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}
