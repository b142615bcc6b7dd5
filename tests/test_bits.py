"""How Allreduce, Reduce and the scans round: see mpi/reduction_bits.c."""

import pytest

from harness import SOURCE

PROGRAM = "tests/mpi/reduction_bits"
REDUCING = ["MPI_Allreduce", "MPI_Reduce", "MPI_Scan", "MPI_Exscan"]

# In doubles: inline, in a slot and in an overflow buffer; one chunk, several, and several steps.
EAGER = [1, 2, 3, 9, 120, 121, 200]
ALL_SIZES = [*EAGER, 4097, 20011, 150001]


def bits(run):
    assert run.status == 0, str(run)
    return run.figure("bits")


@pytest.mark.matrix
@pytest.mark.parametrize("ranks", [5, 3, 6, 11])
def test_one_node_combines_as_recursive_doubling_at_every_size(launch, ranks):
    run = launch(PROGRAM, "alike", "doubling", "scans", *ALL_SIZES, ranks=ranks)
    run.assert_clean()
    run.assert_ran(dict.fromkeys(REDUCING, "shared_memory"))


@pytest.mark.matrix
@pytest.mark.parametrize("ranks, nodes, placement", [(3, 2, "block"), (7, 3, "round_robin"), (6, 5, "block")])
@pytest.mark.parametrize("algorithm, calls, words", [
    pytest.param("relay", REDUCING, ["scans", *EAGER], id="relay"),
    pytest.param("node_aware", REDUCING[:2], ALL_SIZES[:-1], id="node_aware"),
])
def test_all_ranks_and_runs_get_the_same_bits_between_nodes(launch, algorithm, calls, words, ranks, nodes,
                                                            placement):
    config = {"algorithms": {call.removeprefix("MPI_").lower(): algorithm for call in calls},
              "transport": {"pretend_nodes": nodes, "pretend_placement": placement}}
    first, second = (launch(PROGRAM, "alike", *words, ranks=ranks, config=config) for _ in range(2))
    assert bits(first) == bits(second)
    second.assert_clean()
    second.assert_ran(dict.fromkeys(calls, algorithm))


def test_configs_that_keep_the_librarys_rounding(launch):
    def run_with(**options):
        return launch(PROGRAM, 3, 200, 20011, ranks=5, **options)

    bare = bits(run_with(preload=False))
    assert bits(run_with()) != bare
    for config in [{"algorithms": {"default": "library"}},
                   *(str(SOURCE / "share/configs" / name) for name in ("ci.json", "check-only.json"))]:
        run = run_with(config=config)
        assert bits(run) == bare, config
        run.assert_ran(dict.fromkeys(REDUCING, "library"))
    run = run_with(config={"check": {"calls": "own"}, "algorithms": {"allreduce": "shared_memory"}})
    assert (bits(run), run.summary["sites"]) == (bare, [])
