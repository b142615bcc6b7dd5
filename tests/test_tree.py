"""Node groups so large that the agreement goes up and down a tree of three levels, on one node and on two."""

import pytest

from harness.transports import ONE_NODE, TWO_NODES, over
from test_findings import PROGRAM, RAISE, assert_points_at, assert_printed, on, only, outcomes
from test_random import KEYS

# Local rank 0 has the children 1 to 8, and local rank 1 has 9 to 12.
PPN = 13

# World rank 1 makes the mistake. In a reversed communicator it is a leaf below another rank than the leader.
MISTAKES = {
    "alltoall_one_rank_has_larger_blocks": ("count-mismatch", "COUNT", "expects 5 x MPI_INT"),
    "one_rank_splits": ("call-mismatch", "NOT_SAME", "calls MPI_Comm_split as call 21"),
    "one_rank_frees": ("call-mismatch", "NOT_SAME", "has called MPI_Comm_free after 20 calls"),
    "one_rank_does_not_block": ("call-mismatch", "NOT_SAME", "calls MPI_Ialltoall as call 21"),
}
UNTOLD = {"one_rank_frees", "one_rank_does_not_block"}


def size_for(transport):
    return PPN * (2 if transport is TWO_NODES else 1)


@over(ONE_NODE, TWO_NODES)
def test_correct_calls(launch, transport):
    """`auto` would leave some calls to the library, and bare Open MPI fails on some of these arguments."""
    own = [{"use": name} for name in ("shared_memory", "relay", "windowed", "linear", "ordered")]
    run = launch("tests/mpi/random_calls", 1, 0, 70, *KEYS, ranks=size_for(transport),
                 config={"algorithms": {"default": own}, **transport.config})
    run.assert_clean()
    assert run.stdout == "ok 70 cases\n"
    assert run.algorithms("MPI_Alltoall")["shared_memory" if transport is ONE_NODE else "relay"] > 0


@pytest.mark.matrix
@pytest.mark.parametrize("options", [["--reversed"], []], ids=["leaf", "parent"])
@over(ONE_NODE, TWO_NODES)
def test_mistakes_reach_every_rank(launch, transport, options):
    size = size_for(transport)
    run = launch(PROGRAM, "--later", *options, *MISTAKES, ranks=size, config={**RAISE, **transport.config})
    assert (run.status, len(run.findings)) == (0, len(MISTAKES)), str(run)
    for case, (code, raised, text) in MISTAKES.items():
        finding = only(on(run, case))
        culprit = only([rank for rank in finding["ranks"] if rank["world_rank"] == 1])
        assert (finding["code"], finding["sequence"]) == (code, 21)
        assert culprit["rank"] == (size - 2 if options else 1) and text in culprit["text"]
        assert_printed(run, finding)
        assert_points_at(finding, case)
        classes = ["SUCCESS" if rank == 1 and case in UNTOLD else raised for rank in range(size)]
        assert outcomes(run)[case] == classes + ["untouched"]


@over(ONE_NODE, TWO_NODES)
def test_a_stall_names_the_absent_leaf_and_not_its_ancestors(launch, transport):
    case, size = "one_rank_is_late", size_for(transport)
    run = launch(PROGRAM, "--later", "--reversed", case, ranks=size,
                 config={"check": {"stall_seconds": 2}, **transport.config})
    assert (run.status, outcomes(run)) == (0, {case: ["SUCCESS"] * size + ["changed"]}), str(run)
    finding = only(on(run, case))
    assert finding["code"] == "stall" and finding["details"] == [f"1 of {size} ranks is absent."]
    assert [rank["text"] for rank in finding["ranks"][1:]] == [
        f"rank {size - 4} is absent, and was last seen leaving MPI_Alltoall on {case}, call 20"]


@over(ONE_NODE, TWO_NODES)
def test_a_mistake_does_not_fail_the_call_before_it(launch, transport):
    case, size = "one_rank_frees_while_a_parent_is_stopped", size_for(transport)
    run = launch(PROGRAM, "--later", case, ranks=size, config={**RAISE, **transport.config})
    assert run.status == 0, str(run)
    finding = only(run.findings)
    assert (finding["code"], finding["sequence"]) == ("call-mismatch", 22)
    classes = ["SUCCESS" if rank == 3 else "NOT_SAME" for rank in range(size)]
    assert outcomes(run)[case] == classes + ["untouched"]
