"""Datatypes that are made and freed again and again: see mpi/recycling.c."""

import re

import pytest

from harness import SOURCE

PROGRAM = "tests/mpi/recycling"
CI = str(SOURCE / "share/configs/ci.json")


def counts(run):
    run.assert_clean()
    return [int(count) for count in re.findall(r"recycled (\d+)", run.stdout)]


def test_each_constructor_gives_its_type_out_again(launch):
    assert counts(launch(PROGRAM, "count")) == [32] * 4


@pytest.mark.parametrize("config", [{"recycle_types": False}, {"extends": CI, "log": "all"}],
                         ids=["option", "ci"])
def test_recycling_can_be_turned_off(launch, config):
    assert counts(launch(PROGRAM, "count", config=config)) == [0] * 4


def test_the_program_cannot_tell(launch):
    launch(PROGRAM, "two_alike", "second_reference", "freed_inside_another", "freed_unseen",
           "derived_element", "long_strides", "freed_while_pending", "freed_in_a_view",
           ranks=3).assert_clean()


@pytest.mark.parametrize("case", ["name", "attribute", "attribute_of_unseen_key"])
def test_a_new_type_is_blank(launch, case):
    launch(PROGRAM, case, ranks=1).assert_clean()


@pytest.mark.parametrize("case, ranks", [("threads", 2), ("threads_displace", 1)])
def test_threads_make_types(launch, case, ranks):
    launch(PROGRAM, case, ranks=ranks, config={"trace": {"level": "summary"}}).assert_clean()


def test_a_late_finding_has_the_name_that_the_type_has_since_got(launch):
    run = launch(PROGRAM, "named_and_left")
    (finding,) = run.findings
    assert '"column" = vector(2, 1, 3, MPI_INT)' in finding["text"]


@pytest.mark.parametrize("case, text",
                         [("uncommitted", "which is not committed"), ("freed", "which it has freed")])
def test_a_recycled_type_is_refused_like_any_other(launch, case, text):
    run = launch(PROGRAM, case)
    assert run.status == 86, str(run)
    (finding,) = run.findings
    assert finding["code"] == "invalid-argument"
    assert f"vector(2, 1, 3, MPI_INT), {text}" in finding["text"]
