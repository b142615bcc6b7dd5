"""Wrong calls that combine in the agreement, under floating-point traps: see mpi/wrong/combined.c."""

import pytest

from test_findings import PROGRAM, RAISE, on, outcomes

MISTAKES = {
    "combined_ints_for_floats": ({"type-mismatch"}, "TYPE"),
    "combined_floats_for_ints": ({"type-mismatch"}, "TYPE"),
    "combined_one_more": ({"count-mismatch"}, "COUNT"),
    "combined_nothing": ({"count-mismatch"}, "COUNT"),
    "combined_other_op": ({"op-mismatch"}, "OP"),
    "combined_other_root": ({"root-mismatch"}, "ROOT"),
    "combined_null_buffer": ({"invalid-argument"}, "BUFFER"),
    "relayed_other_root": ({"root-mismatch"}, "ROOT"),
    "relayed_ints_for_floats": ({"type-mismatch"}, "TYPE"),
    "every_two_calls": ({"call-mismatch", "op-mismatch"}, "NOT_SAME"),
    "combined_unsigned_for_int": ({"type-alias"}, "SUCCESS"),
}


@pytest.mark.matrix
@pytest.mark.parametrize("ranks, nodes, placement, options", [
    pytest.param(5, 2, "block", [], id="beside_a_leader"),
    pytest.param(5, 3, "round_robin", [], id="a_leader"),
    pytest.param(3, 3, "block", ["--rank-0-errs"], id="alone_on_its_node"),
    pytest.param(4, 3, "round_robin", ["--reversed", "--rank-0-errs"], id="among_three_nodes"),
    pytest.param(11, 1, "block", ["--reversed"], id="a_leaf_of_the_tree"),
    pytest.param(9, 1, "block", ["--rank-0-errs"], id="the_top_of_the_tree"),
])
def test_the_rank_that_errs_is(launch, ranks, nodes, placement, options):
    config = {**RAISE, "transport": {"pretend_nodes": nodes, "pretend_placement": placement}}
    run = launch(PROGRAM, *options, *MISTAKES, ranks=ranks, config=config)
    assert run.status == 0, str(run)
    culprit = 0 if "--rank-0-errs" in options else 1
    for case, (codes, raised) in MISTAKES.items():
        assert {finding["code"] for finding in on(run, case)} == codes, case
        for finding in on(run, case):
            assert culprit in [rank["world_rank"] for rank in finding["ranks"]], case
        assert outcomes(run)[case] == [raised] * ranks + ["untouched"], case
    (warned,) = [site["algorithms"] for site in run.summary["sites"]
                 if site["place"]["function"] == "combined_unsigned_for_int"]
    assert [choice["algorithm"] for choice in warned] == ["relay" if nodes > 1 else "shared_memory"]
