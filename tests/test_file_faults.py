"""collshim's system calls: on disks that fail, and as hints and rules direct them. See mpi/file/faults/."""

import re

import pytest

from harness import SOURCE
from harness.files import OMPIO, ROMIO, accesses, cases_in, passed, served, using
from harness.transports import NO_SHARED_MEMORY, ONE_NODE, TWO_NODES, over

PROGRAM = "tests/mpi/file/faulty_disk"
FAULT_CASES = cases_in(SOURCE / "tests/mpi/file/faults/faults.h", "FAULT_CASES")
FILE_BYTES = 64 * 12288


@pytest.fixture
def run_cases(launch):
    def run_and_verify(*cases, **options):
        run = launch(PROGRAM, *cases, ranks=4, timeout=60, **options)
        run.assert_clean()
        assert passed(run) == list(cases)
        return run

    return run_and_verify


@pytest.mark.parametrize("rule, transport, component", [
    pytest.param({"use": "two_phase"}, ONE_NODE, OMPIO, id="two_phase"),
    pytest.param({"use": "two_phase", "buffer_bytes": 16384}, ONE_NODE, ROMIO, id="many_rounds-romio"),
    pytest.param({"use": "two_phase", "buffer_bytes": 16384}, TWO_NODES, OMPIO, id="many_rounds-two_nodes"),
    pytest.param({"use": "two_phase", "aggregators": 1}, TWO_NODES, OMPIO, id="one_aggregator-two_nodes"),
    pytest.param({"use": "two_phase", "aggregators": 3}, NO_SHARED_MEMORY, OMPIO, id="no_shared_memory"),
    pytest.param({"use": "direct"}, ONE_NODE, ROMIO, id="direct-romio"),
])
def test_faults_are_retried_or_returned(run_cases, rule, transport, component):
    run = run_cases(*FAULT_CASES, config=using(rule, transport), env=component)
    assert set(served(run)) == {rule["use"]}, accesses(run)


@pytest.mark.parametrize("algorithm, transport",
                         [("two_phase", ONE_NODE), ("two_phase", TWO_NODES), ("direct", ONE_NODE)],
                         ids=["one_node", "two_nodes", "direct"])
def test_a_real_full_disk(run_cases, small_file_system, algorithm, transport):
    run = run_cases("full_file_system", config=using(algorithm, transport),
                    env={"FULL_FILE": f"{small_file_system}/full"})
    assert served(run) == {algorithm: 1}


def test_nfs_on_one_rank_sends_all_to_the_library(run_cases):
    run = run_cases("on_nfs")
    assert [(each["algorithm"], "NFS" in each["why"]) for each in accesses(run)] == [("library", True)] * 2


def uses(run, case):
    """(aggregators, system calls, the bytes of the longest) in the case's write, and in its read."""
    found = re.findall(rf"{case} \w+: (\d+) aggregators, (\d+) calls, longest (\d+)\n", run.stdout)
    assert len(found) == 2, str(run)
    return [tuple(map(int, each)) for each in found]


def assert_use(run, case, aggregators, buffer_bytes):
    for found, calls, longest in uses(run, case):
        assert found == aggregators and longest <= buffer_bytes, run.stdout
        assert calls <= 2 * FILE_BYTES // buffer_bytes + aggregators, run.stdout


@over(ONE_NODE, TWO_NODES, NO_SHARED_MEMORY)
def test_hints_are_honoured(run_cases, transport):
    run = run_cases("hints_at_open", "hints_at_set_view", "hints_at_set_info", "stripes",
                    config=transport.config)
    assert set(served(run)) == {"two_phase"}
    assert_use(run, "hints_at_open", 1, 8192)
    assert_use(run, "hints_at_set_view", 2, 16384)
    assert_use(run, "hints_at_set_info", 3, 32768)


@over(ONE_NODE, TWO_NODES)
def test_a_rule_comes_before_the_hints(run_cases, transport):
    rule = {"use": "two_phase", "aggregators": 2, "buffer_bytes": 24576}
    run = run_cases("hints_at_open", config=using(rule, transport))
    assert_use(run, "hints_at_open", 2, 24576)


def test_the_trace_counts_the_system_calls_that_were_made(run_cases):
    run = run_cases("no_hints")
    events = [event for events in run.events.values() for event in events]
    traced = [sum(event["args"]["system_calls"] for event in events if event["name"] == call)
              for call in ("MPI_File_write_all", "MPI_File_read_at_all")]
    assert traced == [calls for _, calls, _ in uses(run, "no_hints")]
