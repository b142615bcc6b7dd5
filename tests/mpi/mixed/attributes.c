/* An attribute whose callbacks make MPI calls, as those of a library that caches a communicator do. */
#include <stdlib.h>

#include "mixed/mixed.h"

typedef struct {
    attribute_kind kind;
    MPI_Comm inner; /* MPI_COMM_SELF for local callbacks; null on a rank that is not in it */
    rank_set members;
} attribute;

static int keyval;
static copy_kind copying;
static int copies, deletions, deletions_due, deletions_deferred;

static void use_inner(const attribute *value, bool is_nonblocking)
{
    if (value->inner == MPI_COMM_NULL)
        return;
    rank_set mine = only(program.me), all = 0;
    if (is_nonblocking) {
        MPI_Request request;
        MPI_Iallreduce(&mine, &all, 1, MPI_UINT64_T, MPI_BOR, value->inner, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Allreduce(&mine, &all, 1, MPI_UINT64_T, MPI_BOR, value->inner);
    }
    EXPECT(all == value->members);
}

static bool owns_inner(const attribute *value)
{
    return value->kind == COLLECTIVE_CALLBACKS && value->inner != MPI_COMM_NULL;
}

/* It declines where it may not block, and where the copy would be on a communicator of the library's own. */
static int copy(MPI_Comm comm, int key, void *state, void *original, void *result, int *is_copied)
{
    (void)comm, (void)state;
    EXPECT(key == keyval && copying != NO_COPY);
    copies++;
    const attribute *value = original;
    *is_copied = copying == BLOCKING_COPY || (copying == NONBLOCKING_COPY && value->kind == LOCAL_CALLBACKS);
    if (!*is_copied)
        return MPI_SUCCESS;
    attribute *duplicate = allocate(1, sizeof *duplicate);
    *duplicate = *value;
    if (owns_inner(value))
        MPI_Comm_dup(value->inner, &duplicate->inner);
    use_inner(duplicate, program.seed % 2);
    *(attribute **)result = duplicate;
    return MPI_SUCCESS;
}

static int delete (MPI_Comm comm, int key, void *original, void *state)
{
    (void)comm, (void)state;
    EXPECT(key == keyval);
    deletions++;
    attribute *value = original;
    use_inner(value, program.seed / 2 % 2);
    if (owns_inner(value))
        MPI_Comm_free(&value->inner);
    free(value);
    return MPI_SUCCESS;
}

void create_keyval(void)
{
    deletions = deletions_due = deletions_deferred = 0;
    MPI_Comm_create_keyval(copy, delete, &keyval, NULL);
}

void free_keyval(void)
{
    announce("MPI_Comm_free_keyval");
    EXPECT(deletions == deletions_due + deletions_deferred);
    MPI_Comm_free_keyval(&keyval);
}

void begin_copy(copy_kind kind)
{
    copying = kind;
    copies = 0;
}

void end_copy(attribute_kind kind)
{
    EXPECT(copies == (kind != NO_ATTRIBUTE) || (copying == COPY_BY_LIBRARY && copies == 0));
    copying = NO_COPY;
}

void count_deletion(attribute_kind kind, bool may_be_deferred)
{
    *(may_be_deferred ? &deletions_deferred : &deletions_due) += kind != NO_ATTRIBUTE;
    EXPECT(deletions >= deletions_due && deletions <= deletions_due + deletions_deferred);
}

void delete_attribute(communicator *comm)
{
    if (enter(comm) && comm->attribute != NO_ATTRIBUTE) {
        announce("MPI_Comm_delete_attr on %d", comm->number);
        MPI_Comm_delete_attr(comm->handle, keyval);
        count_deletion(comm->attribute, false);
    }
    comm->attribute = NO_ATTRIBUTE;
}

static void set_attribute(const communicator *comm, rank_set members)
{
    announce("%s attribute on %d", comm->attribute == LOCAL_CALLBACKS ? "local" : "collective", comm->number);
    attribute *value = allocate(1, sizeof *value);
    *value = (attribute){comm->attribute, MPI_COMM_NULL, members};
    if (comm->attribute == LOCAL_CALLBACKS)
        *value = (attribute){LOCAL_CALLBACKS, MPI_COMM_SELF, only(program.me)};
    else if (is_inter(comm))
        MPI_Intercomm_merge(comm->handle, 0, &value->inner);
    else
        MPI_Comm_split(comm->handle, has(members, program.me) ? 0 : MPI_UNDEFINED, 0, &value->inner);
    MPI_Comm_set_attr(comm->handle, keyval, value);
}

void step_attribute(void)
{
    communicator *comm = roll_communicator();
    prepare_to_construct();
    delete_attribute(comm);
    comm->attribute = one_in(&program.shared, 3) ? LOCAL_CALLBACKS : COLLECTIVE_CALLBACKS;
    const bool has_all = is_inter(comm) || one_in(&program.shared, 2);
    const rank_set members = has_all ? comm->members : roll_subset(comm->members);
    if (has(comm->members, program.me))
        set_attribute(comm, members);
}
