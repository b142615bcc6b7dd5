"""Every algorithm in the table against a serial model: see mpi/random/main.c.

The seeds are fixed. CS_SEED=N gives other ones, and CS_CASES=N more cases for each call in a launch.
"""

import json
import os
import subprocess
import zlib

import pytest

from harness import BY_MESSAGES, CALLS, COMMAND, ON_ONE_NODE, launcher

KEYS = {call.removeprefix("MPI_").lower(): call for call in CALLS}
CASES_PER_CALL = int(os.environ.get("CS_CASES", 40))
NEEDS_ONE_NODE = {"shared_memory"}

# Taken in turn as the number of ranks grows. Three nodes are uneven at most sizes.
PLACEMENTS = [
    {},
    {"pretend_nodes": 2, "pretend_placement": "block"},
    {"pretend_nodes": 3, "pretend_placement": "round_robin"},
    {"shared_memory_bytes": 0},
]


def variants():
    """(calls, rule) for each algorithm as preset, and with each of its parameters at each extreme."""
    listing = subprocess.run([COMMAND, "config", "algorithms", "--json"], env=launcher.environment(),
                             capture_output=True, check=True).stdout
    for algorithm in json.loads(listing):
        if keys := [key for key in algorithm["calls"] if key in KEYS]:
            yield keys, {"use": algorithm["name"]}
            for parameter in algorithm["parameters"]:
                for value in sorted({parameter["least"], parameter["most"]} - {parameter["preset"]}):
                    yield keys, {"use": algorithm["name"], parameter["name"]: value}


def matrix():
    for turn, (keys, rule) in enumerate(variants()):
        for ranks in range(1, 9):
            transport = {} if rule["use"] in NEEDS_ONE_NODE else PLACEMENTS[(turn + ranks) % len(PLACEMENTS)]
            name = "-".join(map(str, [*rule.values(), f"{ranks}ranks", *transport.values()]))
            yield pytest.param(keys, rule, ranks, transport, id=name)


@pytest.fixture
def run_random_calls(launch, request):
    def run_and_verify(keys, ranks, config):
        seed = zlib.crc32(request.node.name.encode()) + int(os.environ.get("CS_SEED", 0))
        cases = CASES_PER_CALL * max(len(keys), 3)
        run = launch("tests/mpi/random_calls", seed, 0, cases, *keys, ranks=ranks, config=config,
                     timeout=120 + cases // 10)
        run.assert_clean()
        assert run.stdout == f"ok {cases} cases\n"
        return run

    return run_and_verify


def assert_mostly_ran(run, expected):
    """Like Run.assert_ran, but shared memory may leave the few reductions of huge elements to messages."""
    for call, algorithm in expected.items():
        excused = [choice["calls"] for choice in run.choices(call)
                   if choice["algorithm"] == "ordered" and "larger than a slot" in choice["why"]]
        counts = run.algorithms(call)
        assert counts[algorithm] == counts.total() - sum(excused) > 4 * sum(excused), run.choices(call)


def test_the_table_serves_every_call():
    assert {key for keys, _ in variants() for key in keys} == set(KEYS)


@pytest.mark.parametrize("keys, rule, ranks, transport", list(matrix()))
def test_algorithm(run_random_calls, keys, rule, ranks, transport):
    run = run_random_calls(keys, ranks, {"algorithms": dict.fromkeys(keys, [rule]), "transport": transport})
    assert_mostly_ran(run, {KEYS[key]: rule["use"] for key in keys})
    assert run.summary["checked"] == run.summary["calls"]


@pytest.mark.parametrize("ranks, nodes, placement",
                         [(4, 2, "block"), (7, 3, "round_robin"), (8, 2, "round_robin")])
def test_auto_across_nodes(run_random_calls, ranks, nodes, placement):
    transport = {"pretend_nodes": nodes, "pretend_placement": placement}
    run = run_random_calls(KEYS, ranks, {"transport": transport})
    run.assert_served(BY_MESSAGES, also=["shared_memory"])
    assert run.summary["nodes"] == nodes


def test_algorithms_alternate_on_one_communicator(run_random_calls):
    rules = {key: [{"min_block_bytes": 500, "max_block_bytes": 20000, "use": BY_MESSAGES[call]}]
             for key, call in KEYS.items()}
    run = run_random_calls(KEYS, 5, {"algorithms": rules})
    for call in CALLS:
        assert set(run.algorithms(call)) == {ON_ONE_NODE[call], BY_MESSAGES[call]}


def test_without_checks_or_trace_events(run_random_calls):
    run = run_random_calls(KEYS, 3, {"check": {"calls": "none"}, "trace": {"level": "summary"}})
    assert_mostly_ran(run, ON_ONE_NODE)
