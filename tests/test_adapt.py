"""`adapt` over a link that is slow for collshim's own messages alone: see mpi/adapt. How it decides is
tested in unit/test_trials.c."""

import json

import pytest

from harness import launcher, schemas
from harness.reports import report
from test_tune import read, tune

PROGRAM = "tests/mpi/adapting"
# It tries only calls in which all ranks meet, as they would not in this Scatterv.
TWO_NODES = {"transport": {"pretend_nodes": 2}, "check": {"synchronize": True}}
MOST_ROUNDS = 20000
SWITCHED = {"alltoall": "MPI_Alltoall", "scatterv": "MPI_Scatterv", "allreduce": "MPI_Allreduce"}


@pytest.fixture(scope="module")
def adapted(tmp_path_factory):
    run = launcher.launch(PROGRAM, MOST_ROUNDS, directory=tmp_path_factory.mktemp("adapted"), ranks=2,
                          config=TWO_NODES)
    run.assert_clean()
    return run


def lines_of(run, rank):
    """Unvalidated, since the traces are long."""
    return json.loads((run.directory / f"trace/rank-{rank}.json").read_bytes())


def last_switches(run):
    switches = sorted(run.summary["adapt"]["switches"], key=lambda made: made["sequence"])
    return {made["key"]: made for made in switches}


def test_it_leaves_a_slow_link_to_the_library(adapted):
    switches = last_switches(adapted)
    assert {key: made["to"] for key, made in switches.items()} == dict.fromkeys(SWITCHED, "library")
    for key, call in SWITCHED.items():
        made = switches[key]
        assert (made["ranks"], made["nodes"]) == (2, 2) and made["after_us"] < made["before_us"]
        assert made["calls"] >= 40 and made["saved_seconds"] > 0
        remarks = {choice["why"] for choice in adapted.choices(call) if choice["algorithm"] == "library"}
        assert remarks >= {"defaults: auto; adapt is trying it", "defaults: auto; adapt found it faster"}


def test_a_sum_of_doubles_keeps_its_algorithm(adapted):
    (site,) = [site for site in adapted.summary["sites"] if site["place"].get("function") == "sum_doubles"]
    (choice,) = site["algorithms"]
    assert choice["algorithm"] == "relay" and "adapt" not in choice["why"]


def test_it_goes_by_the_longest_block_of_any_rank(launch):
    run = launch("tests/mpi/idle_rank", MOST_ROUNDS, ranks=3,
                 config={"transport": {"pretend_nodes": 3}, "trace": {"level": "summary"}})
    run.assert_clean()
    assert {key: made["to"] for key, made in last_switches(run).items()} == {"alltoallv": "library"}
    (choice,) = run.choices("MPI_Alltoall")
    assert choice["algorithm"] == "relay" and "adapt" not in choice["why"]


def test_all_ranks_switch_at_the_call_that_the_trace_names(adapted):
    first, second = ({event["args"]["sequence"]: (event["args"]["algorithm"], event["args"]["why"])
                      for event in lines_of(adapted, rank) if event["ph"] == "X"} for rank in (0, 1))
    assert first == second
    lines = lines_of(adapted, 0)
    shown = [event for event in lines if event["name"] == "collshim_switch"]
    schemas.validated("trace", [lines[0], *shown])
    assert len(shown) == sum(made["times"] for made in adapted.summary["adapt"]["switches"])
    for key, made in last_switches(adapted).items():
        assert any(event["args"]["sequence"] == made["sequence"] for event in shown)
        calls = (event["args"] for event in lines if event["name"] == SWITCHED[key])
        later = [call for call in calls if call["sequence"] >= made["sequence"] and "adapt" in call["why"]]
        assert later[0]["algorithm"] == "library" and later[0]["why"].endswith("adapt found it faster")


def test_the_report_says_what_it_saved(adapted):
    advice = {piece["kind"]: piece["text"]
              for piece in json.loads(report("--format", "json", adapted.directory).stdout)["advice"]}
    assert "adapt saved about" in advice["adapted"] and " to library, and from " in advice["adapted"]
    assert "fallback" not in advice


def test_the_tuner_keeps_what_it_cannot_race(adapted, launch, tmp_path):
    run = tune(launch, tmp_path / "app.json", "--from", adapted.directory, ranks=1)
    assert run.status == 0 and "not raced; the run found library faster" in run.stdout, str(run)
    rules = read(tmp_path / "app.json")["algorithms"]
    assert set(rules) == set(SWITCHED)
    for key, made in last_switches(adapted).items():
        (rule,) = rules[key]
        assert (rule["use"], rule["min_nodes"]) == ("library", 2)
        assert rule["min_block_bytes"] == made["min_block_bytes"]


@pytest.mark.matrix
@pytest.mark.parametrize("config", [{"algorithms": {"default": [{"use": "relay"}, {"use": "linear"}]}},
                                    {"adapt": False}], ids=["rules", "off"])
def test_it_overrides_no_config(adapted, launch, config):
    rounds = min(made["sequence"] for made in adapted.summary["adapt"]["switches"]) // 4 + 200
    run = launch(PROGRAM, min(rounds, 1500), config={**TWO_NODES, **config, "trace": {"level": "summary"}})
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "relay", "MPI_Scatterv": "linear", "MPI_Allreduce": "relay"})
    assert "adapt" not in run.summary
