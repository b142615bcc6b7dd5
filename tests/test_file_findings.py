"""Each wrong program in mpi/file/wrong/ gets the one finding that its .txt file gives, and its twin none."""

import functools
import re
import struct
from pathlib import Path

import pytest

from harness import SOURCE, launcher
from harness.files import OMPIO, ROMIO
from harness.transports import ONE_NODE, TWO_NODES, over
from test_findings import assert_printed, class_of, digest, only, outcomes

PROGRAM = "tests/mpi/file/wrong_access"
WRONG = SOURCE / "tests/mpi/file/wrong"
ORIGINAL = struct.pack("=64i", *range(1, 65))

# A .txt file has a paragraph for each case: its name, then its finding as `normalized` gives it.
EXPECTED = dict(paragraph.strip().split("\n", 1)
                for path in sorted(WRONG.glob("*.txt")) for paragraph in path.read_text().split("\n\n"))

# After these the ranks are out of step for good, so each runs in a job of its own, which collshim ends.
FATAL = ["nonblocking_against_blocking", "one_rank_skips_the_write", "one_rank_skips_set_view",
         "one_rank_syncs", "one_rank_finalizes", "two_threads_write", "one_rank_never_comes"]
RAISED = [case for case in EXPECTED if case not in FATAL]

# The one rank that makes the wrong call, where that is not collective.
ALONE = {"write_shared_with_other_views": 1, "write_shared_to_read_only_file": 1}

# Open MPI's ROMIO crashes in any nonblocking collective access.
NOT_FOR_ROMIO = {"set_view_before_collective_wait", "part_of_an_etype_without_blocking",
                 "negative_count_without_blocking"}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Runs many cases in one job, with errors raised, and only once for all tests."""
    settings = {"one_node": (ONE_NODE, OMPIO), "two_nodes": (TWO_NODES, OMPIO), "romio": (ONE_NODE, ROMIO)}

    @functools.cache
    def run_once(setting, *arguments):
        transport, component = settings[setting]
        try:
            return launcher.launch(PROGRAM, *arguments, directory=tmp_path_factory.mktemp("wrong"), ranks=3,
                                   config={"check": {"on_error": "raise"}, **transport.config}, env=component,
                                   timeout=30)
        except pytest.fail.Exception as hang:
            return hang

    def result(setting, *arguments):
        left_out = NOT_FOR_ROMIO if setting == "romio" else ()
        run = run_once(setting, *(each for each in arguments if each not in left_out))
        if isinstance(run, BaseException):
            raise run
        return run

    return result


def on(run, case):
    return [each for each in run.findings if case in re.findall(r"\w+", each["communicator"]["name"])]


def is_unchanged(run, case):
    return (run.output.parent / case).read_bytes() == ORIGINAL


def normalized(finding):
    """The digest, with rank R for one that merely was the first of several to notice."""
    text = re.sub(r"waited [1-9]\d* m?s", "waited N s", digest(finding))
    if re.search(r"_without_blocking|nonblocking_|_finalizes|_never_comes", finding["communicator"]["name"]):
        text = re.sub(r"^rank \d", "rank R", text, count=1, flags=re.MULTILINE)
    return text


def assert_reported(run, case):
    # In a nonblocking call no rank waits to hear that another node has reported the same.
    found = on(run, case)
    finding = only(found[:1] if "without_blocking" in case and len(found) == run.summary["nodes"] else found)
    assert normalized(finding) == EXPECTED[case]
    assert_printed(run, finding)
    for rank in finding["ranks"]:
        if "stack" in rank:
            assert Path(rank["site"]["file"]).parent.name == "wrong"
            assert {case, "write_from_a_thread"} & {frame.get("function") for frame in rank["stack"]}
    return finding


@pytest.mark.parametrize("case", RAISED)
def test_case(job, case):
    for setting in ["one_node", "two_nodes"] + ["romio"] * (case not in NOT_FOR_ROMIO):
        run = job(setting, *RAISED)
        assert run.status == 0, str(run)
        finding = assert_reported(run, case)
        *classes, buffers = outcomes(run)[case]
        if finding["severity"] == "error":
            told = [ALONE[case]] if case in ALONE else range(3)
            assert classes == [class_of(finding) if rank in told else "SUCCESS" for rank in range(3)]
            assert buffers == "untouched" and is_unchanged(run, case), setting
        else:
            assert classes == ["SUCCESS"] * 3, setting
            assert is_unchanged(run, case) == ("write" not in finding["call"]), setting
            assert (buffers == "untouched") == ("read" not in finding["call"]), setting


def test_nothing_else_is_found(job):
    assert len(job("one_node", *RAISED).findings) == len(RAISED)


@over(ONE_NODE, TWO_NODES)
@pytest.mark.parametrize("case", FATAL)
def test_fatal_case(launch, case, transport):
    stall = {"stall_seconds": 0.3, "on_stall": "abort"} if case == "one_rank_never_comes" else {}
    run = launch(PROGRAM, case, ranks=3, config={"check": stall, **transport.config}, timeout=30)
    assert (run.status, run.stdout) == (86, ""), str(run)
    assert_reported(run, case)
    assert is_unchanged(run, case)


@pytest.mark.parametrize("setting", ["one_node", "two_nodes", "romio"])
def test_twins_are_silent(job, setting):
    cases = [case for case in EXPECTED if setting != "romio" or case not in FATAL]
    run = job(setting, "--twin", *cases)
    run.assert_clean()
    assert set(outcomes(run)) >= set(cases) - NOT_FOR_ROMIO
    assert all(outcome[:3] == ["SUCCESS"] * 3 for outcome in outcomes(run).values()), run.stdout


def test_every_case_has_its_finding_written_down():
    sources = "".join(path.read_text() for path in WRONG.glob("*.c"))
    assert sorted(re.findall(r"\b(?:WRITABLE|OPENED)\((\w+)", sources)) == sorted(EXPECTED)


@pytest.mark.parametrize("case", ["filetype_overlaps", "part_of_an_etype", "close_before_wait"])
def test_an_error_ends_the_job_though_file_errors_return(launch, case):
    run = launch(PROGRAM, case, ranks=3, timeout=30)
    assert (run.status, run.stdout) == (86, ""), str(run)
    assert_reported(run, case)
    assert is_unchanged(run, case)


def test_continue_leaves_the_call_to_the_library(launch):
    cases = ["filetype_of_other_types", "read_into_overlapping_memory"]
    run = launch(PROGRAM, *cases, ranks=3, config={"check": {"on_error": "continue"}}, timeout=30)
    assert run.status == 86, str(run)
    assert run.stdout == launch(PROGRAM, *cases, ranks=3, preload=False).stdout
    for case in cases:
        assert_reported(run, case)
    assert run.algorithms("MPI_File_read_all") == {"library": 1}


def test_file_codes_can_be_raised_and_silenced(launch):
    check = {"on_error": "raise", "severity": {"write-conflict": "error", "view-holes": "off"},
             "suppress": [{"code": "view-*", "frame": "filetype_of_other_types"}]}
    run = launch(PROGRAM, "neighbours_share_an_int", "hole_between_blocks", "filetype_of_other_types",
                 ranks=3, config={"check": check}, timeout=30)
    assert run.status == 0, str(run)
    assert [(each["code"], each["severity"]) for each in run.findings] == [("write-conflict", "error")]
    assert is_unchanged(run, "neighbours_share_an_int")
    assert [outcome[0] == "SUCCESS" for outcome in outcomes(run).values()] == [False, True, True]
