"""Small calls with their results written out, from each language."""

import pytest

from harness import SOURCE
from harness.transports import ONE_NODE, TWO_NODES, over


@over(ONE_NODE, TWO_NODES)
@pytest.mark.parametrize("program", ["examples", "examples.py"])
def test_worked_examples(launch, program, transport):
    directory = SOURCE / "tests/mpi" if program.endswith(".py") else "tests/mpi"
    run = launch(f"{directory}/{program}", ranks=4, config=transport.config)
    run.assert_clean()
    run.assert_ran(transport.algorithms)
    assert run.stdout == ""


def test_cxx_calls_and_throws(launch):
    run = launch("tests/mpi/from_cxx", ranks=3)
    run.assert_clean()
    run.assert_ran(ONE_NODE.algorithms)
    assert run.stdout.replace("\n", "") == "thrown and caught" * 3  # a launcher may mix the ranks' lines


@over(ONE_NODE, TWO_NODES)
@pytest.mark.parametrize("binding", ["mpif", "mpi", "f08"])
def test_fortran(launch, binding, transport):
    run = launch(f"tests/mpi/from_fortran_{binding}", ranks=3, config=transport.config)
    run.assert_clean()
    run.assert_ran(transport.algorithms)
    assert run.summary["checked"] == 20
    assert {site["place"]["text"].split(":")[0] for site in run.summary["sites"]} == {"from_fortran.F90"}
