"""A config's rules choose the algorithm, the same on every rank, and the trace says why."""

import json

import pytest

from harness import ACROSS_NODES, BUILD, CALLS, ON_ONE_NODE

PROGRAM = "tests/mpi/scripted"
RANKS = 4
EVERY_CALL = [f"{call.removeprefix('MPI_').lower()}:{size}" for call in CALLS for size in (8, 100000)]
SHARED = "shared_memory"
BAD_CONFIG = 78


def chosen(run, field="algorithm"):
    """The field of each call in order, which must be the same on all ranks."""
    run.assert_clean()
    by_rank = [[event["args"][field] for event in events] for events in run.events.values()]
    assert by_rank == [by_rank[0]] * RANKS
    return by_rank[0]


def assert_choices(launch, config, expected):
    """`expected` maps each step of mpi/scripted.c to its algorithm."""
    run = launch(PROGRAM, *expected, ranks=RANKS, config=config)
    assert dict(zip(expected, chosen(run), strict=True)) == expected
    return run


def test_block_bytes_include_both_bounds(launch):
    rule = {"min_block_bytes": 64, "max_block_bytes": 256}
    config = {"algorithms": {"alltoall": [{**rule, "use": "windowed"}],
                             "alltoallv": [{**rule, "use": "windowed"}],
                             "scatterv": [{**rule, "use": "linear"}],
                             "reduce_scatter_block": [{**rule, "use": "ordered"}]}}
    assert_choices(launch, config, {
        "alltoall:60": SHARED, "alltoall:64": "windowed", "alltoall:256": "windowed", "alltoall:260": SHARED,
        "alltoallv:64:one_large": "windowed", "alltoallv:260:one_large": SHARED,
        "scatterv:256": "linear", "scatterv:260": SHARED,
        "reduce_scatter_block:60": SHARED, "reduce_scatter_block:256": "ordered",
        "alltoallw:64": SHARED,
    })


def test_rules_measure_the_one_block_of_a_call(launch):
    """Whatever the number of ranks. The uneven calls' largest block is 768 bytes, and a Barrier's none."""
    def only(size):
        return [{"min_block_bytes": size, "max_block_bytes": size, "use": SHARED}]

    rules = {"barrier": only(0), **dict.fromkeys(["bcast", "reduce", "allgather"], only(512)),
             **dict.fromkeys(["gatherv", "allgatherv"], only(768)),
             "allreduce": [{"in_place": True, **only(512)[0]}], "default": "library"}
    run = launch("collshim", "bench", "--json", "--group", "common", "--case", "barrier", "--case", "*-8B",
                 "--case", "*-512B", "--seconds", "0.001", ranks=3, preload=False,
                 config={"algorithms": rules})
    run.assert_clean()
    ran = {case["name"]: case["algorithm"] for case in json.loads(run.stdout)["cases"]}
    calls = "allreduce_in_place bcast reduce allgather allgatherv gatherv".split()
    assert ran == {"barrier": SHARED, "allreduce-8B": "library", "allreduce-512B": "library",
                   **{f"{call}-8B": "library" for call in calls},
                   **{f"{call}-512B": SHARED for call in calls}}


def test_ranks_and_in_place(launch):
    config = {"algorithms": {
        "alltoall": [{"min_ranks": 3, "use": "windowed"}],
        "alltoallv": [{"max_ranks": 2, "use": "windowed"}],
        "alltoallw": [{"in_place": True, "use": "windowed"}],
        "scatter": [{"in_place": True, "use": "linear"}],
        "reduce_scatter": [{"in_place": False, "use": "ordered"}],
    }}
    assert_choices(launch, config, {
        "alltoall:8": "windowed", "alltoall:8:half": SHARED,
        "alltoallv:8": SHARED, "alltoallv:8:half": "windowed",
        "alltoallw:8": SHARED, "alltoallw:8:in_place": "windowed",
        "scatter:8": SHARED, "scatter:8:in_place": "linear",
        "reduce_scatter:8": "ordered", "reduce_scatter:8:in_place": SHARED,
    })


@pytest.mark.parametrize("placement, half_spans_nodes", [("block", False), ("round_robin", True)])
def test_nodes_are_the_communicators_own(launch, placement, half_spans_nodes):
    config = {"transport": {"pretend_nodes": 2, "pretend_placement": placement},
              "algorithms": {"alltoall": [{"min_nodes": 2, "use": "library"}],
                             "scatter": [{"max_nodes": 1, "use": "library"}]}}
    assert_choices(launch, config, {
        "alltoall:8": "library", "alltoall:8:half": "library" if half_spans_nodes else SHARED,
        "scatter:8": "relay", "scatter:8:half": "relay" if half_spans_nodes else "library",
    })


def test_the_first_rule_that_fits_wins_and_default_follows(launch):
    config = {"algorithms": {
        "alltoall": [{"max_block_bytes": 8, "use": "auto"}, {"max_block_bytes": 16, "use": "windowed"}],
        "default": "library",
    }}
    run = assert_choices(launch, config, {
        "alltoall:8": SHARED, "alltoall:16": "windowed", "alltoall:20": "library", "scatter:8": "library"})
    origins = ["algorithms.alltoall[0]", "algorithms.alltoall[1]", "algorithms.default", "algorithms.default"]
    for origin, why in zip(origins, chosen(run, "why")):
        assert origin in why


@pytest.mark.parametrize("transport, reason",
                         [({"pretend_nodes": 2}, "node"), ({"shared_memory_bytes": 0}, "memory")])
def test_an_algorithm_that_cannot_serve_gives_way_with_a_reason(launch, transport, reason):
    config = {"transport": transport,
              "algorithms": {"alltoall": [{"use": SHARED}, {"use": "library"}], "scatter": SHARED}}
    run = assert_choices(launch, config, {"alltoall:8": "library", "scatter:8": "relay"})
    for why in chosen(run, "why"):
        assert SHARED in why and reason in why.replace(SHARED, "", 1)


@pytest.mark.parametrize("transport, expected", [
    ({"pretend_nodes": 2}, {
        "alltoall:8": "relay", "alltoall:100000": "windowed",
        "scatterv:8": "relay", "scatterv:100000": "linear",
        "reduce_scatter:8": "relay", "reduce_scatter:100000": "node_aware"}),
    ({"pretend_nodes": 4}, {"alltoall:16000": "relay", "alltoall:100000": "windowed",
                            "scatterv:100000": "linear", "reduce_scatter:100000": "ordered"}),
], ids=["two_ranks_a_node", "one_rank_a_node"])
def test_auto_between_nodes_goes_by_size(launch, transport, expected):
    assert_choices(launch, {"transport": transport}, expected)


def test_auto_bundles_blocks_that_are_too_many_to_be_eager(launch):
    config = {"transport": {"pretend_nodes": 2}}
    run = launch(PROGRAM, "alltoall:8000", "scatterv:8000", ranks=8, config=config)
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "node_aware", "MPI_Scatterv": "node_aware"})


def test_auto_among_many_ranks_leaves_the_library_what_the_model_does_not_win(launch):
    config = {"transport": {"pretend_nodes": 3}}
    run = launch(PROGRAM, "scatterv:8", "alltoall:100000", ranks=12, config=config)
    run.assert_clean()
    run.assert_ran({"MPI_Scatterv": "relay", "MPI_Alltoall": "library"})
    assert "no clear win" in run.choices("MPI_Alltoall")[0]["why"]


@pytest.mark.parametrize("order", [[SHARED, "relay", "ordered"], ["ring"], ["circulant"]], ids="-".join)
def test_these_give_the_same_bits_on_every_placement(launch, order):
    rules = {"reduce_scatter_block": [{"use": name} for name in order]}
    printed, served = set(), set()
    for transport in {}, {"pretend_nodes": 2}, {"pretend_nodes": 3, "pretend_placement": "round_robin"}:
        run = launch("tests/mpi/legal_cases", "same_bits", ranks=RANKS,
                     config={"algorithms": rules, "transport": transport})
        run.assert_clean()
        printed.add(run.stdout)
        served |= set(run.algorithms("MPI_Reduce_scatter_block"))
    assert served == set(order)
    assert len(printed) == 1 and printed.pop().startswith("bits ")


def test_the_library_moves_the_data_and_calls_are_still_checked(launch):
    run = launch(PROGRAM, *EVERY_CALL, ranks=RANKS, config={"algorithms": {"default": "library"}})
    assert chosen(run) == ["library"] * len(EVERY_CALL)
    assert run.summary["checked"] == len(EVERY_CALL)
    assert f"collshim: {len(EVERY_CALL)} calls checked, 0 errors, 0 warnings; output in " in run.stderr


@pytest.mark.parametrize("more, expected", [
    ({}, ON_ONE_NODE),
    ({"transport": {"pretend_nodes": 2}}, ACROSS_NODES),
    ({"algorithms": {"default": "library"}}, dict.fromkeys(CALLS, "library")),
], ids=["one_node", "two_nodes", "library"])
def test_with_checks_off_calls_are_still_tuned_and_traced(launch, more, expected):
    run = launch(PROGRAM, *EVERY_CALL, ranks=RANKS, config={"check": {"calls": "none"}, **more})
    assert chosen(run, "checked") == [False] * len(EVERY_CALL)
    run.assert_ran(expected)
    assert (run.summary["calls"], run.summary["checked"]) == (len(EVERY_CALL), 0)


def test_only_rank_0_reads_the_config(launch, tmp_path):
    (tmp_path / "rules.json").write_text(json.dumps({"algorithms": {"alltoall": "windowed"}}))
    others = [":", "-n", RANKS - 1, "env", "COLLSHIM_CONFIG=missing.json", BUILD / PROGRAM, "alltoall:8"]
    run = launch(PROGRAM, "alltoall:8", *others, ranks=1, config=str(tmp_path / "rules.json"))
    assert chosen(run) == ["windowed"]


@pytest.mark.parametrize("text, mentions", [
    ('{"algorithms": {"alltoall": "windowd"}}', ["algorithms.alltoall", "windowd", "windowed"]),
    ('{"check": {"on_eror": "abort"}}', ["on_eror", "on_error"]),
    ('{\n"log": "all",\n"trace" {}}', ["line 3"]),
], ids=["algorithm", "key", "syntax"])
def test_a_bad_config_stops_the_job_at_init(launch, tmp_path, text, mentions):
    (tmp_path / "bad.json").write_text(text)
    run = launch("tests/mpi/legal_cases", "duplicates", ranks=RANKS, config=str(tmp_path / "bad.json"))
    assert (run.status, run.stdout) == (BAD_CONFIG, "")
    assert run.stderr.count("bad.json") == 1, run.stderr
    assert [word for word in mentions if word not in run.stderr] == [], run.stderr


@pytest.mark.parametrize("transport, messages", [({"pretend_nodes": 2}, 2), ({}, 3),
                                                 ({"pretend_nodes": 2, "shared_memory_bytes": 0}, 3)],
                         ids=["two-nodes", "one-node", "no-shared-memory"])
def test_windowed_sends_no_message_within_one_of_several_nodes(launch, transport, messages):
    run = launch("tests/mpi/long_sends", ranks=4,
                 config={"algorithms": {"alltoall": "windowed"}, "transport": transport})
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "windowed"})
    assert run.stdout.replace("\n", "") == str(messages) * 4
