/* Making and freeing communicators, while operations on them and on others are outstanding. */
#include "mixed/mixed.h"

enum { MAX_LIVE = 8 };

int place_in(const group *ranks, int rank)
{
    for (int i = 0; i < ranks->size; i++)
        if (ranks->ranks[i] == rank)
            return i;
    return -1;
}

const group *local_group(const communicator *comm, int rank)
{
    return &comm->groups[place_in(&comm->groups[0], rank) < 0];
}

const group *remote_group(const communicator *comm, int rank)
{
    return &comm->groups[is_inter(comm) && place_in(&comm->groups[0], rank) >= 0];
}

static rank_set members_of(const group *ranks)
{
    rank_set members = 0;
    for (int i = 0; i < ranks->size; i++)
        members |= only(ranks->ranks[i]);
    return members;
}

/* Those of a group that are in a set, in a random order if `shuffled`. */
static group roll_subgroup(const group *whole, rank_set chosen, bool shuffled)
{
    group part = {0};
    int order[MAX_RANKS];
    roll_order(&program.shared, whole->size, order);
    for (int i = 0; i < whole->size; i++) {
        const int rank = whole->ranks[shuffled ? order[i] : i];
        if (has(chosen, rank))
            part.ranks[part.size++] = rank;
    }
    return part;
}

static MPI_Group group_handle(const group *ranks)
{
    MPI_Group world, handle;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, ranks->size, ranks->ranks, &handle);
    MPI_Group_free(&world);
    return handle;
}

static void expect_group(MPI_Group actual, const group *ranks)
{
    MPI_Group expected = group_handle(ranks);
    int result;
    MPI_Group_compare(actual, expected, &result);
    EXPECT(result == MPI_IDENT);
    MPI_Group_free(&actual);
    MPI_Group_free(&expected);
}

static void verify_groups(const communicator *comm)
{
    MPI_Group actual;
    MPI_Comm_group(comm->handle, &actual);
    expect_group(actual, local_group(comm, program.me));
    if (is_inter(comm)) {
        MPI_Comm_remote_group(comm->handle, &actual);
        expect_group(actual, remote_group(comm, program.me));
    }
}

static communicator *add_communicator(const group *first, const group *second)
{
    EXPECT(program.communicator_count < MAX_COMMUNICATORS);
    communicator *comm = &program.communicators[program.communicator_count];
    *comm = (communicator){.number = program.communicator_count++,
                           .live = true,
                           .groups = {*first, second ? *second : (group){0}},
                           .any_tag = one_in(&program.shared, 2),
                           .handle = MPI_COMM_NULL};
    comm->members = members_of(&comm->groups[0]) | members_of(&comm->groups[1]);
    return comm;
}

void add_world(void)
{
    group everyone = {.size = program.size};
    for (int rank = 0; rank < program.size; rank++)
        everyone.ranks[rank] = rank;
    add_communicator(&everyone, NULL)->handle = MPI_COMM_WORLD;
}

/* A live one, or NULL if none fits. */
static communicator *roll_such(bool (*fits)(const communicator *))
{
    communicator *chosen = NULL;
    for (int i = 0, seen = 0; i < program.communicator_count; i++) {
        communicator *comm = &program.communicators[i];
        if (comm->live && (!fits || fits(comm)) && one_in(&program.shared, ++seen))
            chosen = comm;
    }
    return chosen;
}

static bool is_intra(const communicator *comm)
{
    return !is_inter(comm);
}

static bool can_be_halved(const communicator *comm)
{
    return is_intra(comm) && comm->groups[0].size > 1;
}

/* Open MPI sends the messages of MPI_Comm_create_group where MPI_ANY_TAG matches them. It also copies
 * attributes, and so ROMIO's list of the parent's hosts. */
static bool can_create_group(const communicator *comm)
{
    return is_intra(comm) && !(OPEN_MPI_RELEASE && comm->any_tag) && !is_romio_in_open_mpi();
}

static bool is_not_world(const communicator *comm)
{
    return comm->number > 0;
}

communicator *roll_communicator(void)
{
    return roll_such(NULL);
}

communicator *roll_intracommunicator(void)
{
    return roll_such(is_intra);
}

void prepare_to_construct(void)
{
    for (int i = 0; i < program.communicator_count; i++) {
        operation *idup = program.communicators[i].idup;
        if (idup && LONE_IDUP_HOLDS_UP_CONSTRUCTORS)
            start_everywhere(idup);
        if (idup && IDUP_HOLDS_UP_CONSTRUCTORS)
            complete_everywhere(idup);
    }
}

/* NULL if none fits, or if there are communicators enough. */
static communicator *roll_parent(bool (*fits)(const communicator *))
{
    int live = 0;
    for (int i = 0; i < program.communicator_count; i++)
        live += program.communicators[i].live;
    if (live >= MAX_LIVE)
        return NULL;
    prepare_to_construct();
    return roll_such(fits);
}

void step_dup(void)
{
    communicator *parent = roll_parent(NULL);
    if (!parent)
        return;
    const bool is_member = enter(parent);
    communicator *child = add_communicator(&parent->groups[0], &parent->groups[1]);
    child->attribute = parent->attribute;
    if (!is_member)
        return;
    announce("MPI_Comm_dup of %d makes %d", parent->number, child->number);
    begin_copy(BLOCKING_COPY);
    if (child->number % 2)
        MPI_Comm_dup(parent->handle, &child->handle);
    else
        MPI_Comm_dup_with_info(parent->handle, MPI_INFO_NULL, &child->handle);
    end_copy(parent->attribute);
    verify_groups(child);
}

static void start_idup(operation *op)
{
    announce("MPI_Comm_idup #%d of %d makes %d", op->number, op->comm->number, op->duplicate->number);
    begin_copy(NONBLOCKING_COPY);
    MPI_Comm_idup(op->comm->handle, &op->duplicate->handle, &op->request);
    end_copy(op->comm->attribute);
}

static void verify_idup(const operation *op, const MPI_Status *status)
{
    (void)status;
    if (op->request == MPI_REQUEST_NULL)
        verify_groups(op->duplicate);
}

void step_idup(void)
{
    communicator *parent = roll_parent(NULL);
    if (!parent)
        return;
    operation *op = add_operation("idup", parent->members, start_idup);
    op->comm = parent;
    op->verify = verify_idup;
    op->needs_communicator = COLLECTIVES_NEED_THEIR_COMMUNICATOR;
    op->duplicate = add_communicator(&parent->groups[0], &parent->groups[1]);
    op->duplicate->attribute = parent->attribute == LOCAL_CALLBACKS ? LOCAL_CALLBACKS : NO_ATTRIBUTE;
    issue(op);
    op->duplicate->idup = op;
}

/* The communicator of some of a parent's members. NULL where a group would be empty. */
static communicator *add_part(const communicator *parent, rank_set chosen, bool shuffled)
{
    const group first = roll_subgroup(&parent->groups[0], chosen, shuffled);
    const group second = roll_subgroup(&parent->groups[1], chosen, shuffled);
    return first.size > 0 && (second.size > 0 || is_intra(parent)) ? add_communicator(&first, &second) : NULL;
}

static bool includes_me(const communicator *comm)
{
    return comm && has(comm->members, program.me);
}

static void adopt(communicator *comm, MPI_Comm handle)
{
    EXPECT((handle != MPI_COMM_NULL) == includes_me(comm));
    if (includes_me(comm)) {
        comm->handle = handle;
        verify_groups(comm);
    }
}

/* Ranks in neither set give MPI_UNDEFINED. */
static void split(communicator *parent, const rank_set colours[2], communicator *parts[2])
{
    const bool is_member = enter(parent);
    for (int i = 0; i < 2; i++)
        parts[i] = add_part(parent, colours[i], true);
    if (!is_member)
        return;
    const int colour = has(colours[1], program.me);
    communicator *mine = parts[colour];
    const int key = includes_me(mine) ? place_in(local_group(mine, program.me), program.me) : 0;
    announce("MPI_Comm_split of %d makes %d", parent->number, includes_me(mine) ? mine->number : -1);
    MPI_Comm handle;
    MPI_Comm_split(parent->handle, has(colours[colour], program.me) ? colour : MPI_UNDEFINED, key, &handle);
    adopt(mine, handle);
}

/* Most of the members, and one at least of each group. */
static rank_set roll_most(const communicator *comm)
{
    rank_set chosen = comm->members & ~roll_subset(roll_subset(comm->members));
    for (int i = 0; i < 1 + is_inter(comm); i++)
        chosen |= only(roll_member(members_of(&comm->groups[i])));
    return chosen;
}

void step_split(void)
{
    communicator *parent = roll_parent(NULL), *parts[2];
    if (!parent)
        return;
    rank_set first = roll_most(parent);
    if (is_inter(parent) && SPLIT_NEEDS_FIRST_RANKS)
        first |= only(parent->groups[0].ranks[0]) | only(parent->groups[1].ranks[0]);
    const rank_set rest = parent->members & ~first;
    split(parent, (rank_set[]){first, one_in(&program.shared, 2) ? rest : roll_subset(rest)}, parts);
}

void step_create(void)
{
    communicator *parent = roll_parent(CREATE_BREAKS_INTERCOMMUNICATORS ? is_intra : NULL);
    if (!parent)
        return;
    const bool is_member = enter(parent);
    communicator *child = add_part(parent, roll_most(parent), is_intra(parent) || !CREATE_LOSES_REMOTE_ORDER);
    if (!is_member)
        return;
    MPI_Group ranks = group_handle(&child->groups[local_group(parent, program.me) - parent->groups]);
    MPI_Comm handle;
    announce("MPI_Comm_create of %d makes %d", parent->number, child->number);
    MPI_Comm_create(parent->handle, ranks, &handle);
    MPI_Group_free(&ranks);
    adopt(child, handle);
}

void step_create_group(void)
{
    communicator *parent = roll_parent(can_create_group);
    if (!parent)
        return;
    enter(parent);
    communicator *child = add_part(parent, roll_most(parent), true);
    if (!includes_me(child))
        return;
    MPI_Group ranks = group_handle(&child->groups[0]);
    MPI_Comm handle;
    announce("MPI_Comm_create_group of %d makes %d", parent->number, child->number);
    begin_copy(COPY_BY_LIBRARY);
    MPI_Comm_create_group(parent->handle, ranks, CONSTRUCTOR_TAG, &handle);
    end_copy(parent->attribute);
    MPI_Group_free(&ranks);
    adopt(child, handle);
}

void step_intercomm_create(void)
{
    communicator *parent = roll_parent(can_be_halved), *halves[2];
    if (!parent)
        return;
    int leaders[2] = {roll_member(parent->members)};
    leaders[1] = roll_member(parent->members & ~only(leaders[0]));
    const rank_set first = (roll_subset(parent->members) | only(leaders[0])) & ~only(leaders[1]);
    split(parent, (rank_set[]){first, parent->members & ~first}, halves);
    EXPECT(halves[0] && halves[1]);
    communicator *inter = add_communicator(halves[0]->groups, halves[1]->groups);
    if (!includes_me(inter))
        return;

    /* A wildcard receive on the peer communicator could take the leaders' messages. */
    const int side = !has(first, program.me), other = leaders[!side];
    MPI_Comm peer = parent->any_tag ? program.control : parent->handle, handle;
    announce("MPI_Intercomm_create of %d makes %d", halves[side]->number, inter->number);
    MPI_Intercomm_create(halves[side]->handle, place_in(halves[side]->groups, leaders[side]), peer,
                         parent->any_tag ? other : place_in(parent->groups, other), CONSTRUCTOR_TAG + 1,
                         &handle);
    adopt(inter, handle);
}

void step_merge(void)
{
    communicator *parent = roll_parent(is_inter);
    if (!parent)
        return;
    const bool is_member = enter(parent);
    const int low = roll(&program.shared, 0, 1);
    const group *high = &parent->groups[!low];
    group both = parent->groups[low];
    for (int i = 0; i < high->size; i++)
        both.ranks[both.size++] = high->ranks[i];
    communicator *child = add_communicator(&both, NULL);
    if (!is_member)
        return;
    MPI_Comm handle;
    announce("MPI_Intercomm_merge of %d makes %d", parent->number, child->number);
    MPI_Intercomm_merge(parent->handle, local_group(parent, program.me) == high, &handle);
    adopt(child, handle);
}

/* MPI_Comm_disconnect needs all requests gone. So does a callback that blocks, since they may defer it. */
static void free_communicator(communicator *comm)
{
    const bool disconnects = one_in(&program.shared, 3);
    const bool is_idle = disconnects || comm->attribute == COLLECTIVE_CALLBACKS ||
                         one_in(&program.shared, 3) ||
                         (is_inter(comm) && REQUESTS_NEED_THEIR_INTERCOMMUNICATOR);
    const bool is_member = enter(comm);
    if (is_idle)
        complete_all_on(comm);
    EACH_OPERATION (op)
        if (op->comm == comm && op->needs_communicator)
            complete_everywhere(op);
    comm->live = false;
    if (!is_member)
        return;
    announce("%s of %d", disconnects ? "MPI_Comm_disconnect" : "MPI_Comm_free", comm->number);
    (disconnects ? MPI_Comm_disconnect : MPI_Comm_free)(&comm->handle);
    EXPECT(comm->handle == MPI_COMM_NULL);
    count_deletion(comm->attribute, !is_idle);
}

void step_free(void)
{
    communicator *comm = roll_such(is_not_world);
    if (comm)
        free_communicator(comm);
}

void free_communicators(void)
{
    for (communicator *comm; (comm = roll_such(is_not_world));)
        free_communicator(comm);
    for (int i = 0; i < program.communicator_count; i++)
        complete_all_on(&program.communicators[i]);
    delete_attribute(&program.communicators[0]);
}
