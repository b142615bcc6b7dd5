/* One thread plays a node's two ranks in turn. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "transport/shm/board.h"
#include "transport/topo/world.h"

/* False where the process may not run there. */
static bool move_to(int processor)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET((size_t)processor, &only);
    return sched_setaffinity(0, sizeof only, &only) == 0;
}

static void become(int node_rank, void *shared)
{
    cs_world.node_rank = node_rank;
    cs_board_start(shared);
}

static void a_rank_sees_who_shares_its_processor(void **state)
{
    (void)state;
    static const char name[CS_BOARD_NAME];
    const int first = sched_getcpu();
    assert_true(move_to(first));
    cs_world.node_size = 2;
    void *shared =
        mmap(NULL, (size_t)cs_board_bytes(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    become(0, shared);
    cs_board_enter(1, name, 1, CS_KIND_Barrier, (cs_place){0}, 1);
    assert_false(cs_board_shares_processor());
    become(1, shared);
    assert_true(cs_board_shares_processor());
    if (move_to(first + 1) || (first > 0 && move_to(first - 1)))
        assert_false(cs_board_shares_processor());
}

static void a_new_name_shows_in_the_next_call(void **state)
{
    (void)state;
    static const char before[CS_BOARD_NAME] = "before", after[CS_BOARD_NAME] = "after";
    cs_board_row row;
    become(0, NULL);
    cs_board_enter(2, before, 1, CS_KIND_Barrier, (cs_place){0}, 1);
    cs_board_rename(2, after);
    cs_board_enter(2, after, 2, CS_KIND_Barrier, (cs_place){0}, 2);
    cs_board_read(0, &row);
    assert_string_equal(row.entries[0].name, "after");
}

static void open_mpi_can_be_told_to_yield(void **state)
{
    (void)state;
    static const char *const values[] = {"", "0", "false", "no", "disabled", "1", "true", "yes", "enabled"};
    for (size_t index = 0; index < sizeof values / sizeof *values; index++) {
        setenv("OMPI_MCA_mpi_yield_when_idle", values[index], 1);
        assert_int_equal(cs_library_is_told_to_yield(), CS_IF_OPEN_MPI(index >= 5 ||) false);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_name_shows_in_the_next_call),
        cmocka_unit_test(a_rank_sees_who_shares_its_processor),
        cmocka_unit_test(open_mpi_can_be_told_to_yield),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
