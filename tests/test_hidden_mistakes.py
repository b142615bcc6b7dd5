"""One mistake does not hide another, and one that all ranks make is told once."""

from harness.transports import TWO_NODES

PROGRAM = "tests/mpi/wrong_cases"


def test_an_excused_error_hides_no_other(launch):
    excused = {"suppress": [{"code": "op-mismatch"}, {"code": "buffer-alias"}],
               "severity": {"count-mismatch": "warning"}}
    run = launch(PROGRAM, "op_and_type_differ", "one_count_and_another_type_differ", "two_ranks_err_alone",
                 ranks=4, config={"check": {"on_error": "raise", **excused}})
    assert run.status == 0, str(run)
    assert [(finding["call"], finding["severity"], finding["code"]) for finding in run.findings] == [
        ("MPI_Allreduce", "error", "type-mismatch"),
        ("MPI_Alltoallw", "warning", "count-mismatch"), ("MPI_Alltoallw", "error", "type-mismatch"),
        ("MPI_Alltoallv", "error", "recv-overlap")]
    assert [line.split()[1:] for line in run.stdout.splitlines()] == [
        [*4 * [raised], "untouched"] for raised in ("TYPE", "TYPE", "BUFFER")]


def test_a_nonblocking_call_that_is_wrong_on_every_node_is_told_once(launch):
    run = launch(PROGRAM, "all_ranks_err_alone", ranks=4,
                 config={"check": {"on_error": "raise"}, **TWO_NODES.config})
    assert run.stdout.split() == ["all_ranks_err_alone", *4 * ["ARG"], "untouched"], str(run)
    assert [finding["code"] for finding in run.findings] == ["invalid-argument"]
    assert run.stderr.count("invalid-argument") == 1
