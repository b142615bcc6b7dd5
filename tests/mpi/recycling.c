/* Datatypes that are made and freed again and again. An attribute that collshim does not see tells whether
 * the library has made one anew. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

enum { ROUNDS = 40, SPAN = 64, THREADS = 3 };

typedef enum { CONTIGUOUS, VECTOR, HVECTOR, SUBARRAY, CONSTRUCTORS } constructor;

/* Past collshim, from the file that defines a call which it leaves alone. */
static void *library_call(const char *name)
{
    Dl_info place;
    EXPECT(dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &place));
    return dlsym(dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
}

#define UNSEEN(name) (__extension__(__typeof__(PMPI_##name) *) library_call("PMPI_" #name))

static int mark_key = MPI_KEYVAL_INVALID, marks_deleted;

static int count_deletion(MPI_Datatype type, int key, void *value, void *extra)
{
    (void)type, (void)key, (void)value, (void)extra;
    marks_deleted++;
    return MPI_SUCCESS;
}

/* And marks it. */
static bool was_marked(MPI_Datatype type)
{
    if (mark_key == MPI_KEYVAL_INVALID)
        UNSEEN(Type_create_keyval)(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &mark_key, NULL);
    int found;
    MPI_Type_get_attr(type, mark_key, &(void *){NULL}, &found);
    if (!found)
        UNSEEN(Type_set_attr)(type, mark_key, NULL);
    return found;
}

/* Of two ints: the first and the one at `second`, or with CONTIGUOUS all up to that. Each is one site. */
__attribute__((noinline)) static MPI_Datatype make(constructor way, int second)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    if (way == CONTIGUOUS)
        MPI_Type_contiguous(second + 1, MPI_INT, &type);
    else if (way == VECTOR)
        MPI_Type_vector(2, 1, second, MPI_INT, &type);
    else if (way == HVECTOR)
        MPI_Type_create_hvector(2, 1, second * (MPI_Aint)sizeof(int), MPI_INT, &type);
    else
        MPI_Type_create_subarray(2, (int[]){2, second}, (int[]){2, 1}, (int[]){0, 0}, MPI_ORDER_C, MPI_INT,
                                 &type);
    return type;
}

static MPI_Datatype committed(constructor way, int second)
{
    MPI_Datatype type = make(way, second);
    MPI_Type_commit(&type);
    return type;
}

static void broadcast(MPI_Datatype type, constructor way, int second, MPI_Comm comm)
{
    int values[2 * SPAN];
    for (int index = 0; index < LENGTH(values); index++)
        values[index] = rank_in(comm) == 0 ? index : -1;
    MPI_Bcast(values, 1, type, 0, comm);
    for (int index = 0; index < LENGTH(values) && rank_in(comm) != 0; index++)
        EXPECT(values[index] ==
               (index == 0 || index == second || (way == CONTIGUOUS && index < second) ? index : -1));
}

static int count_recycled(constructor way, int second)
{
    int count = 0;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype type = committed(way, second);
        count += was_marked(type);
        broadcast(type, way, second, MPI_COMM_WORLD);
        MPI_Type_free(&type);
        EXPECT(type == MPI_DATATYPE_NULL);
    }
    return count;
}

/* A committed vector that collshim has given out again. */
static MPI_Datatype recycled(int second)
{
    count_recycled(VECTOR, second);
    MPI_Datatype type = committed(VECTOR, second);
    EXPECT(was_marked(type));
    return type;
}

static void count(void)
{
    for (constructor way = 0; way < CONSTRUCTORS; way++) {
        const int found = count_recycled(way, 5);
        if (rank_in(MPI_COMM_WORLD) == 0)
            printf("recycled %d\n", found);
    }
}

static void two_alike(void)
{
    MPI_Datatype one = recycled(6), other = committed(VECTOR, 6);
    EXPECT(one != other);
    MPI_Type_free(&one);
    broadcast(other, VECTOR, 6, MPI_COMM_WORLD);
    MPI_Type_free(&other);
}

static void name(void)
{
    MPI_Datatype type = recycled(7);
    MPI_Type_set_name(type, "column");
    MPI_Type_free(&type);
    type = committed(VECTOR, 7);
    char text[MPI_MAX_OBJECT_NAME];
    MPI_Type_get_name(type, text, &(int){0});
    EXPECT(strcmp(text, "column") != 0);
    MPI_Type_free(&type);
}

static void use_attributes(__typeof__(MPI_Type_create_keyval) *create_key)
{
    MPI_Datatype type = recycled(8);
    int key, found;
    create_key(MPI_TYPE_NULL_COPY_FN, count_deletion, &key, NULL);
    for (int round = 0; round < ROUNDS; round++, type = committed(VECTOR, 8)) {
        MPI_Type_get_attr(type, key, &(void *){NULL}, &found);
        EXPECT(!found && marks_deleted == round);
        MPI_Type_set_attr(type, key, NULL);
        MPI_Type_free(&type);
    }
    MPI_Type_free(&type);
    MPI_Type_free_keyval(&key);
}

static void attribute(void)
{
    use_attributes(MPI_Type_create_keyval);
}

/* As Open MPI's C++ bindings make it. */
static void attribute_of_unseen_key(void)
{
    use_attributes(UNSEEN(Type_create_keyval));
}

/* The library may give the first type's handle back as the contents of the second. */
static void second_reference(void)
{
    MPI_Datatype type = recycled(9), outer, inner[2] = {MPI_DATATYPE_NULL, MPI_DATATYPE_NULL};
    MPI_Type_contiguous(1, type, &outer);
    MPI_Type_get_contents(outer, 1, 0, 1, &(int){0}, &(MPI_Aint){0}, inner);
    MPI_Type_free(inner);
    MPI_Datatype next = make(VECTOR, 9);
    EXPECT(next != type);
    broadcast(type, VECTOR, 9, MPI_COMM_WORLD);
    MPI_Type_free(&next);
    MPI_Type_free(&type);
    MPI_Type_free(&outer);
}

static void freed_inside_another(void)
{
    MPI_Datatype type = recycled(10), outer;
    MPI_Type_contiguous(1, type, &outer);
    MPI_Type_free(&type);
    MPI_Type_commit(&outer);
    broadcast(outer, VECTOR, 10, MPI_COMM_WORLD);
    count_recycled(VECTOR, 10);
    broadcast(outer, VECTOR, 10, MPI_COMM_WORLD);
    MPI_Type_free(&outer);
}

/* The library then gives the handle to a type of another layout. */
static void freed_unseen(void)
{
    MPI_Datatype type = recycled(11);
    UNSEEN(Type_free)(&type);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Type_create_indexed_block(2, 1, (int[]){0, 12}, MPI_INT, &type);
        MPI_Type_commit(&type);
        broadcast(type, VECTOR, 12, MPI_COMM_WORLD);
        MPI_Type_free(&type);
        count_recycled(VECTOR, 11);
    }
}

static void derived_element(void)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const int second = 13 + round / ROUNDS;
        MPI_Datatype element, type;
        MPI_Type_create_indexed_block(2, 1, (int[]){0, second}, MPI_INT, &element);
        MPI_Type_contiguous(1, element, &type);
        MPI_Type_commit(&type);
        broadcast(type, VECTOR, second, MPI_COMM_WORLD);
        MPI_Type_free(&type);
        MPI_Type_free(&element);
    }
}

/* The strides differ only beyond an int's bits. */
static void long_strides(void)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        const MPI_Aint stride = 8 + ((MPI_Aint)(round / ROUNDS ? round % 2 : 1) << 32);
        MPI_Aint lower, extent;
        MPI_Datatype type;
#if MPI_VERSION >= 4 && !defined(OPEN_MPI)
        MPI_Type_create_hvector_c(2, 1, stride, MPI_INT, &type);
#else
        MPI_Type_create_hvector(2, 1, stride, MPI_INT, &type);
#endif
        MPI_Type_get_extent(type, &lower, &extent);
        EXPECT(extent == stride + (MPI_Aint)sizeof(int));
        MPI_Type_free(&type);
    }
}

static void freed_while_pending(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        int values[16] = {0}, received[16] = {0};
        MPI_Request requests[3];
        MPI_Datatype type = round ? committed(VECTOR, 15) : recycled(15);
        const int rank = rank_in(MPI_COMM_WORLD), sent[16] = {[15] = round};
        values[15] = rank == 0 ? round : -1;
        MPI_Ibcast(values, 1, type, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Irecv(received, 1, type, rank, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Isend(sent, 1, type, rank, 0, MPI_COMM_WORLD, &requests[2]);
        MPI_Type_free(&type);
        MPI_Waitall(3, requests, (MPI_Status[3]){0});
        EXPECT(values[15] == round && received[15] == round);
    }
}

static void freed_in_a_view(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "recycled.dat", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    const int size = size_of(MPI_COMM_WORLD), rank = rank_in(MPI_COMM_WORLD);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Datatype type = committed(SUBARRAY, size);
        MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, type, "native", MPI_INFO_NULL);
        MPI_Type_free(&type);
        int values[2] = {round, rank};
        MPI_File_write_at_all(file, 0, values, 2, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
        MPI_File_read_at_all(file, rank, &values[0], 1, MPI_INT, &(MPI_Status){0});
        MPI_File_read_at_all(file, size + rank, &values[1], 1, MPI_INT, &(MPI_Status){0});
        EXPECT(values[0] == round && values[1] == rank);
    }
    MPI_File_close(&file);
}

static void *broadcast_in_thread(void *comm)
{
    for (int round = 0; round < 50 * ROUNDS; round++) {
        const constructor way = (constructor)(round / 100 % CONSTRUCTORS);
        const int second = 16 + round / 20 % 3;
        MPI_Datatype type = committed(way, second);
        if (round % 10 == 0)
            broadcast(type, way, second, *(MPI_Comm *)comm);
        if (round == 40 * ROUNDS)
            MPI_Type_set_name(type, "named");
        MPI_Type_free(&type);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    MPI_Comm comms[THREADS];
    for (int thread = 0; thread < THREADS; thread++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[thread]);
    for (int thread = 0; thread < THREADS; thread++)
        EXPECT(pthread_create(&started[thread], NULL, broadcast_in_thread, &comms[thread]) == 0);
    for (int thread = 0; thread < THREADS; thread++) {
        pthread_join(started[thread], NULL);
        MPI_Comm_free(&comms[thread]);
    }
}

static atomic_bool is_displacing;

/* Each comes often enough to take a slot from the other thread's types. */
static void *displace(void *unused)
{
    for (int round = 0; round < 100000; round++) {
        MPI_Datatype type = committed(CONTIGUOUS, SPAN + round / 8);
        MPI_Type_free(&type);
    }
    MPI_Datatype type = make(CONTIGUOUS, 1);
    MPI_Type_set_name(type, "the end");
    MPI_Type_free(&type);
    is_displacing = false;
    return unused;
}

static void threads_displace(void)
{
    pthread_t other;
    is_displacing = true;
    EXPECT(pthread_create(&other, NULL, displace, NULL) == 0);
    for (int round = 0; is_displacing; round++) {
        MPI_Datatype type = committed(VECTOR, 2 + round % 50);
        broadcast(type, VECTOR, 2 + round % 50, MPI_COMM_SELF);
        MPI_Type_free(&type);
    }
    pthread_join(other, NULL);
}

/* The root has left the call and freed the type before the other rank comes. */
static void named_and_left(void)
{
    for (int round = 0; round <= ROUNDS; round++) {
        const bool is_wrong = round == ROUNDS;
        MPI_Datatype type = committed(VECTOR, 3);
        int values[4] = {0};
        if (is_wrong)
            MPI_Type_set_name(type, "column");
        if (is_wrong && rank_in(MPI_COMM_WORLD) != 0)
            usleep(100000);
        MPI_Bcast(values, 1, is_wrong && rank_in(MPI_COMM_WORLD) != 0 ? MPI_INT : type, 0, MPI_COMM_WORLD);
        MPI_Type_free(&type);
    }
}

static void uncommitted(void)
{
    count_recycled(VECTOR, 3);
    MPI_Datatype type = make(VECTOR, 3);
    EXPECT(was_marked(type));
    broadcast(type, VECTOR, 3, MPI_COMM_WORLD);
}

static void freed(void)
{
    MPI_Datatype type = recycled(3), copy = type;
    MPI_Type_free(&type);
    broadcast(copy, VECTOR, 3, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {
        {"count", count},
        {"two_alike", two_alike},
        {"name", name},
        {"attribute", attribute},
        {"attribute_of_unseen_key", attribute_of_unseen_key},
        {"second_reference", second_reference},
        {"freed_inside_another", freed_inside_another},
        {"freed_unseen", freed_unseen},
        {"derived_element", derived_element},
        {"long_strides", long_strides},
        {"freed_while_pending", freed_while_pending},
        {"freed_in_a_view", freed_in_a_view},
        {"threads", threads},
        {"threads_displace", threads_displace},
        {"named_and_left", named_and_left},
        {"uncommitted", uncommitted},
        {"freed", freed},
    };
    const bool has_threads = argc > 1 && strstr(argv[1], "threads");
    return run_cases(argc, argv, cases, LENGTH(cases), has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
}
