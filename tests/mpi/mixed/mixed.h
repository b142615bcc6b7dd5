/* The serial model of a random program.
 *
 * Every rank works out the whole program, as one sequence of all ranks' calls, and makes the calls that are
 * its own. A call that may block stands in that sequence after all that it waits for, or together with it, so
 * the program cannot deadlock. All ranks must roll `program.shared` alike, whatever their calls return.
 * Ranks are the world's unless said.
 */
#ifndef TESTS_MIXED_MIXED_H
#define TESTS_MIXED_MIXED_H

#include "file/files.h"
#include "mixed/library.h"
#include "model/dice.h"

enum { MAX_OPERATIONS = 1024, MAX_COMMUNICATORS = 512, MAX_FILES = 2 };

/* Messages take their operation's number as a tag. */
enum { CONSTRUCTOR_TAG = MAX_OPERATIONS };

typedef uint64_t rank_set;

static inline rank_set only(int rank)
{
    return (rank_set)1 << rank;
}

static inline bool has(rank_set ranks, int rank)
{
    return ranks >> rank & 1;
}

typedef struct {
    int size;
    int ranks[MAX_RANKS];
} group;

typedef struct operation operation;

/* What the callbacks of a communicator's attribute do. */
typedef enum { NO_ATTRIBUTE, LOCAL_CALLBACKS, COLLECTIVE_CALLBACKS } attribute_kind;

typedef struct {
    int number;
    bool live;
    group groups[2]; /* the second is empty in an intracommunicator */
    rank_set members;
    bool any_tag; /* each rank receives from one peer only, so any wildcard matches as the model does */
    attribute_kind attribute;
    operation *idup; /* that made it, or NULL */
    MPI_Comm handle;
} communicator;

/* A rank sees `block` words out of every `period`, from word `first` on. */
typedef struct {
    int first, block, period;
} view;

typedef struct {
    rank_set members; /* none while it is closed */
    char name[48];
    unsigned *content;
    size_t length; /* in words, as are offsets */
    int visible;   /* words in each rank's view */
    bool views_overlap;
    view views[MAX_RANKS];
    int pointers[MAX_RANKS];
    operation *split; /* begun and not ended, or NULL */
    MPI_File handle;
} shared_file;

/* Memory that a call is given, and what it must hold afterwards. Elements lie `stride` words apart. */
typedef struct {
    unsigned *words, *expected;
    size_t length;
    int stride;
    int counts[MAX_RANKS], displacements[MAX_RANKS], byte_displacements[MAX_RANKS];
    int shares[MAX_RANKS]; /* the counts that Reduce_scatter is given */
    MPI_Datatype type, types[MAX_RANKS];
} buffer;

/* A collective call, a message or a file access. Each start of a persistent request is one of its own. */
struct operation {
    int number;
    const char *name;
    dice seed, data; /* for its arguments, and for its values */
    communicator *comm;
    shared_file *file; /* Each rank starts the operations of one communicator or file in order. */
    rank_set members, blocking, started, completed;
    bool is_persistent, is_persistent_collective;
    bool needs_start, needs_communicator; /* see library.h */
    bool owns_request;                    /* the latest start of a persistent request that is not freed */
    bool needs_polling;                   /* it may advance only while all members poll it */

    /* These run on members only. `verify` may be NULL, and so may its status. */
    void (*start)(operation *);
    void (*verify)(const operation *, const MPI_Status *);

    union {
        struct {
            int kind, root, count;
            bool in_place, user_op;
        } collective;
        struct {
            int sender, receiver, count, tag;
        } message;
        struct {
            direction way;
            form how;
            int low, high;              /* bounds of all members' offsets */
            int offset, count, pointer; /* this rank's; the pointer as the call leaves it */
            bool checks_pointer, needs_barrier;
        } access;
        communicator *duplicate;
    };

    /* This rank's own. A request may finish before the model counts it as completed. */
    MPI_Request request;
    MPI_Op sum;
    bool finished;
    buffer *send, *receive;
};

extern struct program {
    int me, size;
    long long seed;
    int step;
    dice shared, own;
    rank_set late;
    bool prints_steps;
    MPI_Comm control; /* a duplicate of the world that no step picks */
    int operation_count, communicator_count;
    operation operations[MAX_OPERATIONS];
    communicator communicators[MAX_COMMUNICATORS];
    shared_file files[MAX_FILES];
} program;

#define EACH_RANK(rank, set)                             \
    for (int(rank) = 0; (rank) < program.size; (rank)++) \
        if (has(set, rank))

#define EACH_OPERATION(each)                                                                             \
    for (operation * (each) = program.operations; (each) < program.operations + program.operation_count; \
         (each)++)

/* program.c */

/* Comes before each call: names it for a failure or a hang, and delays a late rank. */
void announce(const char *format, ...) __attribute__((format(printf, 1, 2)));
void watch_for_failures(void);
int roll_member(rank_set ranks);
rank_set roll_subset(rank_set ranks);

/* A barrier by messages. */
void meet(rank_set ranks);

/* buffers.c */

/* Mostly small, at times empty, and at times past the libraries' eager limits. */
int roll_count(dice *source);

/* Blocks of `counts` elements. With `gaps`, they have room between them and any order. */
buffer *make_buffer(int blocks, const int *counts, int stride, bool gaps);
void reset_buffer(buffer *memory);
size_t index_of(const buffer *memory, int block, int element);
unsigned value_of(const operation *op, int from, int to, int element);

/* Puts the values from one rank to another in a block: as expected, or as present too. */
void expect_block(buffer *memory, int block, const operation *op, int from, int to);
void fill_block(buffer *memory, int block, const operation *op, int from, int to);
void free_handles(operation *op);
void verify_buffers(const operation *op);
void free_buffers(operation *op);

/* operations.c */

operation *add_operation(const char *name, rank_set members, void (*start)(operation *));

/* Starts it on all members if some block in it, and otherwise on some: the rest start it later. */
void issue(operation *op);
void start_everywhere(operation *op);

/* Makes the calls that must come before a blocking collective on the communicator. Says if this rank is in.
 */
bool enter(communicator *comm);
void complete_everywhere(operation *op);
void complete_all_on(const communicator *comm);

/* Takes an operation whose request has been made by an _init call. */
void keep_persistent(operation *op);
void start_request(operation *op);
void free_persistent(operation *op);
void finish(operation *op, const MPI_Status *status);
void step_start(void);
void step_complete(void);
void step_restart(void);
void step_free_request(void);

/* completion.c */

/* One rank completes `target`, which all members have started, among other requests. */
void complete(int rank, operation *target);
void step_test(void);

/* collectives.c and messages.c */

void step_blocking_collective(void);
void step_nonblocking_collective(void);
void step_persistent_collective(void);
void step_message(void);
void step_persistent_message(void);

/* communicators.c */

static inline bool is_inter(const communicator *comm)
{
    return comm->groups[1].size > 0;
}

/* The place of a rank in a group, or -1. */
int place_in(const group *ranks, int rank);
const group *local_group(const communicator *comm, int rank);
const group *remote_group(const communicator *comm, int rank);
communicator *roll_communicator(void);
communicator *roll_intracommunicator(void);

/* Comes before any call that makes a communicator, within the library too. */
void prepare_to_construct(void);
void add_world(void);
void free_communicators(void);
void step_dup(void);
void step_idup(void);
void step_split(void);
void step_create(void);
void step_create_group(void);
void step_intercomm_create(void);
void step_merge(void);
void step_free(void);

/* attributes.c */

typedef enum { NO_COPY, BLOCKING_COPY, NONBLOCKING_COPY, COPY_BY_LIBRARY } copy_kind;

void create_keyval(void);
void free_keyval(void);

/* These two stand round a call that may run the copy callback of a communicator's attribute. */
void begin_copy(copy_kind kind);
void end_copy(attribute_kind kind);

/* A call has deleted the attribute. Its callback must have run, unless requests keep the communicator. */
void count_deletion(attribute_kind kind, bool may_be_deferred);
void delete_attribute(communicator *comm);
void step_attribute(void);

/* open_files.c and accesses.c */

/* Opens one if it has to. */
shared_file *roll_file(void);
void close_files(void);

/* Brings the library's file pointers up to the model's. */
void settle_pointers(const shared_file *file);
void complete_accesses(shared_file *file);
void step_open_or_close(void);
void step_view(void);
void step_seek(void);
void step_collective_access(void);
void step_independent_access(void);

#endif
