/* One thread plays a node's two ranks in turn. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rank_sees_who_shares_its_processor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
