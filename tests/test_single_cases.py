"""Corners that need a job, or a limit, of their own."""

import pytest

from harness import SOURCE
from harness.files import ROMIO

PROGRAM = SOURCE / "tests/mpi/single_cases.py"


def test_the_librarys_data_sieving_undoes_no_write(launch):
    run = launch(PROGRAM, "data_sieving", env=ROMIO)
    run.assert_clean()
    run.assert_ran({"MPI_File_write_at_all": "direct"})


def test_descriptors_are_left_for_the_program(launch):
    run = launch(PROGRAM, "many_files", ranks=1, env=ROMIO)
    run.assert_clean()
    assert run.algorithms("MPI_File_write_all") == {"direct": 180}


@pytest.mark.parametrize("case, code, text", [
    ("shared_pointer_against_the_mode", "invalid-argument", "opened with MPI_MODE_RDONLY"),
    ("wrapped_past_a_root_in_place", "displacement-overflow", "end at 3000000000"),
])
def test_finding(launch, case, code, text):
    run = launch(PROGRAM, case, ranks=4)
    assert run.status == 86, str(run)
    (finding,) = run.findings
    assert finding["code"] == code and text in finding["text"]
