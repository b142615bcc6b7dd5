"""A rank that only sends a small payload leaves early, and every mistake is still found: see mpi/early.c."""

import itertools
import re

import pytest

from test_findings import EXPECTED, NONBLOCKING, PROGRAM, assert_points_at, digest, only
from test_nonblocking import STUCK, standard_digest
from test_random import UNTUNED

LEGAL = "tests/mpi/early_cases"
RICH = {"CS_RICH_CALLS": "1"}
ROOTED = ["Bcast", "Scatter", "Scatterv", "Reduce", "Gather", "Gatherv"]
AHEAD = 40
SYNCHRONIZE = {"check": {"synchronize": True, "stall_seconds": 0.5, "on_stall": "abort"}}


# In the second one rank forwards for a node that another shares, and in the third for other nodes.
BETWEEN_NODES = {"2x2": {"pretend_nodes": 2},
                 "2+1+1": {"pretend_nodes": 3, "pretend_placement": "round_robin"},
                 "4x1": {"pretend_nodes": 4}}
between_nodes = pytest.mark.parametrize("transport", BETWEEN_NODES.values(), ids=BETWEEN_NODES)


def left_early(run, call):
    return sum(site.get("left_early", 0) for site in run.summary["sites"] if site["call"] == call)


def test_senders_run_ahead(launch):
    run = launch(LEGAL, "senders_run_ahead", "senders_run_ahead_of_waits", ranks=4, timeout=30)
    run.assert_clean()
    for name in ROOTED:
        for call in f"MPI_{name}", f"MPI_I{name.lower()}":
            run.assert_ran({call: "shared_memory"})
            assert left_early(run, call) == AHEAD * (1 if name in ROOTED[:3] else 3)


@pytest.mark.matrix
@between_nodes
def test_senders_run_ahead_between_nodes(launch, transport):
    run = launch(LEGAL, "first_rooted_call", "senders_run_ahead", ranks=4, config={"transport": transport},
                 timeout=30)
    run.assert_clean()
    for name in ROOTED:
        run.assert_ran({f"MPI_{name}": "relay"})
        assert left_early(run, f"MPI_{name}") == AHEAD * (1 if name in ROOTED[:3] else 3)


@pytest.mark.parametrize("memory", [32 << 20, 300 << 10], ids=["pool", "no_pool"])
def test_blocks_of_every_size_between_nodes(launch, memory):
    config = {"transport": {"pretend_nodes": 2, "shared_memory_bytes": memory}}
    run = launch(LEGAL, "growing_blocks", "long_blocks_into_holes", "freed_without_a_meeting", ranks=4,
                 config=config, timeout=60)
    run.assert_clean()
    run.assert_ran({"MPI_Scatter": "linear"})
    assert set(run.algorithms("MPI_Scatterv")) == {"relay", "linear"}
    assert set(run.algorithms("MPI_Gatherv")) == {"relay", "library"}
    assert min(left_early(run, f"MPI_{name}") for name in ("Bcast", "Reduce", "Gatherv", "Scatterv")) > 50


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_gatherv_has_only_its_largest_block_in_the_profiles(launch, nodes):
    run = launch(LEGAL, "uneven_gathers", ranks=4, config={"transport": {"pretend_nodes": nodes}})
    run.assert_clean()
    (site,) = [site for site in run.summary["sites"] if site["call"] == "MPI_Gatherv"]
    assert site["left_early"] > 0
    assert [(each["block_bytes"], each["calls"]) for each in site["profiles"]] == [(400, AHEAD)]


def test_other_programs_that_count_on_it(launch):
    cases = ["receivers_pass_each_other", "crossed_communicators", "persistent_root_runs_ahead",
             "freed_after_leaving"]
    run = launch(LEGAL, *cases, ranks=4, timeout=60)
    run.assert_clean()
    run.assert_ran({"MPI_Bcast": "shared_memory", "MPI_Iscatter": "shared_memory"})
    assert left_early(run, "MPI_Bcast") == 1 + 2 + 300


@pytest.mark.parametrize("case", ["senders_run_ahead", "senders_run_ahead_of_waits"])
def test_synchronize_exposes_them(launch, case):
    run = launch(LEGAL, case, ranks=4, config=SYNCHRONIZE, timeout=30)
    assert run.status == 86, str(run)
    assert only(run.findings)["code"] in ("stall", "deadlock")


@pytest.mark.parametrize("case", ["circle_from_root", "circle_to_root"])
def test_a_deadlock_is_proven_past_a_rank_that_forwards(launch, case):
    run = launch(LEGAL, case, ranks=4, config={"transport": {"pretend_nodes": 2}}, timeout=60)
    assert (run.status, only(run.findings)["code"]) == (86, "deadlock"), str(run)


def test_a_stream_among_ranks_that_spin(launch):
    run = launch(LEGAL, "long_stream", ranks=2, env={**RICH, "OMPI_MCA_mpi_yield_when_idle": "0"})
    run.assert_clean()
    assert all(left_early(run, f"MPI_{name}") > 0 for name in ROOTED)


@pytest.mark.parametrize("case, memory",
                         [("long_stream", 32), ("long_stream", 2), ("streams_in_threads", 32)])
def test_streams_of_random_calls(launch, case, memory):
    config = {"transport": {"shared_memory_bytes": memory << 20}, "trace": {"level": "summary"}}
    run = launch(LEGAL, case, ranks=4, config=config, env=RICH)
    run.assert_clean()
    for name in ROOTED:
        counts = run.algorithms(f"MPI_{name}")
        assert counts["shared_memory"] > 0.8 * counts.total() and left_early(run, f"MPI_{name}") > 0


@pytest.mark.matrix
@pytest.mark.parametrize("case, ranks, transport", [
    ("long_stream", 7, {"pretend_nodes": 3, "pretend_placement": "round_robin"}),
    ("long_stream", 11, {"pretend_nodes": 7}),
    ("long_stream", 5, {"pretend_nodes": 2, "shared_memory_bytes": 2 << 20}),
    ("long_stream", 4, {"pretend_nodes": 2, "shared_memory_bytes": 0}),
    ("streams_in_threads", 4, {"pretend_nodes": 2})], ids=str)
def test_streams_between_nodes(launch, case, ranks, transport):
    run = launch(LEGAL, case, ranks=ranks, config={"transport": transport, "trace": {"level": "summary"}},
                 env={**RICH, **UNTUNED}, timeout=120)
    run.assert_clean()
    assert run.summary["checked"] == run.summary["calls"]
    for name in ROOTED:
        assert run.algorithms(f"MPI_{name}")["relay"] > 0 and left_early(run, f"MPI_{name}") > 0


@pytest.mark.parametrize("config", [
    {"check": {"on_error": "raise"}}, {"check": {"on_error": "continue"}}, {"check": {"synchronize": True}},
    {"check": {"suppress": [{"code": "count-*", "frame": "elsewhere"}]}},
    {"algorithms": {"default": [{"in_place": True, "use": "library"}]}},
], ids=["raise", "continue", "synchronize", "suppress", "rule"])
@pytest.mark.matrix
def test_all_ranks_meet_where_the_config_needs_it(launch, config):
    run = launch("tests/mpi/random_calls", "--plain", 1, 0, 20, "reduce", "gatherv", ranks=3, config=config)
    run.assert_clean()
    assert run.algorithms("MPI_Reduce")["shared_memory"] > 0
    assert left_early(run, "MPI_Reduce") == left_early(run, "MPI_Gatherv") == 0


def may_be_left(case, text):
    call = text.splitlines()[0].split()[-1]
    return re.fullmatch(r"(?i)MPI_I?(bcast|scatterv?|reduce|gatherv?)", call) and "inter" not in case


CASES = {case: text for case, text in {**EXPECTED, **NONBLOCKING}.items()
         if may_be_left(case, text) and case != STUCK}

# Their twins free the communicator.
NOT_REPEATED = {"one_rank_frees"}


def assert_same_finding(run, case):
    assert run.status == (86 if CASES[case].startswith("error") else 0), str(run)
    finding = only(run.findings)
    assert standard_digest(finding) == CASES[case]
    assert [rank["site"]["function"] for rank in finding["ranks"]] == [case] * len(finding["ranks"])


@pytest.mark.matrix
@pytest.mark.parametrize("case, options", [
    pytest.param(case, options, id="-".join([case, *options]).replace("---", "-"))
    for case in CASES for options in ([], ["--thousandth"]) if not (options and case in NOT_REPEATED)])
def test_the_finding_is_the_one_without_early_leave(launch, case, options):
    assert_same_finding(launch(PROGRAM, *options, case, ranks=4, timeout=60), case)


# The first rooted call on a communicator meets, so after --later it is only the site that is new.
@pytest.mark.matrix
@pytest.mark.parametrize("case, option, transport", [
    pytest.param(case, option, transport, id=f"{case}{option[1:]}-{name}")
    for (case, option), (name, transport) in zip(
        itertools.product((case for case in CASES if case in EXPECTED), ["--later", "--thousandth"]),
        itertools.cycle(BETWEEN_NODES.items()))
    if case not in NOT_REPEATED])
def test_and_so_it_is_between_nodes(launch, case, option, transport):
    run = launch(PROGRAM, option, case, ranks=4, config={"transport": transport}, timeout=60)
    assert_same_finding(run, case)


def test_at_a_sites_first_use_no_rank_has_left(launch):
    """Unless the machine is busy: the wait for the verdict is short."""
    runs = (launch(PROGRAM, "bcast_from_two_roots", ranks=2, timeout=30) for _ in range(5))
    assert any(all("stack" in rank for rank in only(run.findings)["ranks"]) for run in runs)


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_sender_that_cannot_come_back_is_named(launch, nodes):
    case = "root_has_gone_on_to_its_work"
    run = launch(PROGRAM, "--thousandth", case, ranks=4, config={"transport": {"pretend_nodes": nodes}},
                 timeout=60)
    assert run.status == 86, str(run)
    finding = only(run.findings)
    assert digest(finding).splitlines()[:3] == [
        "error: count-mismatch: MPI_Bcast", "rank 0 sends   8 bytes to rank 1",
        "rank 1 expects 3 x MPI_INT (12 bytes) from rank 0 | count"]
    assert finding["sequence"] == 1000
    assert_points_at(finding, case)


@pytest.mark.parametrize("nodes", [1, 2])
def test_a_last_call_that_only_the_root_makes(launch, nodes):
    run = launch(PROGRAM, "--thousandth", "--last", "root_makes_one_call_more", ranks=4,
                 config={"transport": {"pretend_nodes": nodes}}, timeout=60)
    assert run.status == 86, str(run)
    assert digest(only(run.findings)).splitlines()[:3] == [
        "error: call-mismatch: MPI_Bcast", "rank 0 calls MPI_Bcast as call N",
        "rank 3 has called MPI_Finalize after N calls"]


def test_a_start_that_only_the_root_makes(launch):
    run = launch(LEGAL, "persistent_root_starts_more_often", ranks=4, timeout=60)
    assert run.status == 86, str(run)
    assert digest(only(run.findings)).splitlines()[1] == (
        f"rank 1 has started it {AHEAD} times, and another rank less often | request")


def test_a_nonblocking_call_that_its_root_has_left_is_named(launch):
    run = launch(LEGAL, "blocking_after_many_nonblocking", ranks=4, timeout=60)
    assert run.status == 86, str(run)
    assert "rank 1 calls MPI_Ibcast as call N" in digest(only(run.findings)).splitlines()


def test_copies_that_overflow_the_pool_keep_their_order(launch):
    run = launch(LEGAL, "thousands_of_copies", ranks=4,
                 config={"transport": {"shared_memory_bytes": 2 << 20}})
    run.assert_clean()
    run.assert_ran({"MPI_Ibcast": "shared_memory"})


def test_under_raise_a_wrong_large_block_reaches_no_buffer(launch):
    config = {"check": {"on_error": "raise"}, "transport": {"shared_memory_bytes": 2 << 20}}
    run = launch(LEGAL, "large_block_of_a_wrong_call", ranks=4, config=config, timeout=60)
    assert (run.status, only(run.findings)["code"]) == (0, "count-mismatch"), str(run)
    assert "shared_memory" in run.algorithms("MPI_Igatherv")
