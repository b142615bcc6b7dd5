/* Rounds of two-phase file access on one node, with threads for ranks. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "thread_ranks.h"

static const char path[] = "two_phase_threads.data";

/* The file is `tiles` tiles of ints. Each starts with a piece of every rank in turn, and ends with a hole. */
typedef struct {
    int ranks, aggregators, window_bytes;
    int tiles, piece, hole;
} pattern;

static pattern given;
static atomic_long reads;

static int tile_ints(void)
{
    return given.ranks * given.piece + given.hole;
}

/* Never 0, which a hole holds. */
static int value_of(int rank, int index, int pass)
{
    return 1 + pass + 2 * (rank + given.ranks * index);
}

static void set_view(MPI_File file, int owner)
{
    MPI_Datatype piece, tile;
    MPI_Type_contiguous(given.piece, MPI_INT, &piece);
    MPI_Type_create_resized(piece, 0, tile_ints() * (MPI_Aint)sizeof(int), &tile);
    MPI_Type_commit(&tile);
    EXPECT(MPI_File_set_view(file, (MPI_Offset)sizeof(int) * owner * given.piece, MPI_INT, tile, "native",
                             MPI_INFO_NULL) == MPI_SUCCESS);
    MPI_Type_free(&tile);
    MPI_Type_free(&piece);
}

static void set_hint(MPI_Info info, const char *key, int value)
{
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    MPI_Info_set(info, key, text);
}

static MPI_File open_with_hints(MPI_Comm comm)
{
    MPI_Info info;
    MPI_File file;
    MPI_Info_create(&info);
    set_hint(info, "cb_nodes", given.aggregators);
    set_hint(info, "cb_buffer_size", given.window_bytes);
    EXPECT(MPI_File_open(comm, path, MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file) == MPI_SUCCESS);
    MPI_Info_free(&info);
    return file;
}

/* Each rank reads what the next one wrote. */
static void write_and_read(void)
{
    MPI_Comm comm = join_ranks();
    MPI_File file = open_with_hints(comm);
    const int rank = rank_in(comm), next = (rank + 1) % given.ranks, count = given.tiles * given.piece;
    int *data = allocate((size_t)count, sizeof(int));
    for (int pass = 0; pass < 2; pass++) {
        for (int index = 0; index < count; index++)
            data[index] = value_of(rank, index, pass);
        set_view(file, rank);
        EXPECT(MPI_File_write_all(file, data, count, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
        set_view(file, next);
        EXPECT(MPI_File_read_all(file, data, count, MPI_INT, MPI_STATUS_IGNORE) == MPI_SUCCESS);
        atomic_fetch_add_explicit(&reads, last_access.system_calls, memory_order_relaxed);
        for (int index = 0; index < count; index++)
            EXPECT(data[index] == value_of(next, index, pass));
    }
    free(data);
    MPI_File_close(&file);
    MPI_Comm_free(&comm);
}

static void assert_file_holds_last_pass(void)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    int *tile = allocate((size_t)tile_ints(), sizeof(int));
    for (int number = 0; number < given.tiles; number++) {
        const int ints = (int)fread(tile, sizeof(int), (size_t)tile_ints(), file);
        assert_int_equal(ints, tile_ints() - (number == given.tiles - 1 ? given.hole : 0));
        for (int at = 0; at < ints; at++) {
            const int rank = at / given.piece, index = number * given.piece + at % given.piece;
            assert_int_equal(tile[at], rank < given.ranks ? value_of(rank, index, 1) : 0);
        }
    }
    free(tile);
    fclose(file);
}

/* An aggregator reads a window with one system call, so their number shows that there were several rounds. */
static void run_pattern(pattern chosen)
{
    given = chosen;
    reads = 0;
    unlink(path);
    run_ranks(given.ranks, "two_phase", write_and_read);
    assert_file_holds_last_pass();
    unlink(path);
    const int64_t bytes = ((int64_t)given.tiles * tile_ints() - given.hole) * (int64_t)sizeof(int);
    const int64_t windows = cs_divide_up(bytes, given.window_bytes);
    assert_true(windows > 2 * (int64_t)given.aggregators);
    assert_int_equal(reads, 2 * windows);
}

static void every_rank_aggregates_short_pieces(void **state)
{
    (void)state;
    run_pattern((pattern){3, .aggregators = 3, .window_bytes = 16 * CS_KIB, .tiles = 5000, .piece = 7});
}

static void one_aggregator_takes_several_fragments_from_each_rank_in_a_round(void **state)
{
    (void)state;
    run_pattern(
        (pattern){3, .aggregators = 1, .window_bytes = CS_MIB, .tiles = 200, .piece = 1001, .hole = 5});
}

static void ranks_of_a_sparse_access_agree_after_each_round(void **state)
{
    (void)state;
    run_pattern(
        (pattern){4, .aggregators = 2, .window_bytes = 16 * CS_KIB, .tiles = 200, .piece = 3, .hole = 400});
}

static void many_ranks_agree_on_their_rounds_through_the_tree(void **state)
{
    (void)state;
    run_pattern((pattern){TREE_RANKS, .aggregators = 5, .window_bytes = 16 * CS_KIB, .tiles = 100, .piece = 3,
                          .hole = 900});
    run_pattern((pattern){TREE_RANKS, .aggregators = TREE_RANKS, .window_bytes = 16 * CS_KIB, .tiles = 300,
                          .piece = 50});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_aggregates_short_pieces),
        cmocka_unit_test(one_aggregator_takes_several_fragments_from_each_rank_in_a_round),
        cmocka_unit_test(ranks_of_a_sparse_access_agree_after_each_round),
        cmocka_unit_test(many_ranks_agree_on_their_rounds_through_the_tree),
    };
    return cmocka_run_group_tests(tests, start_thread_ranks, stop_thread_ranks);
}
