"""single_copy where the kernel allows it, and where it does not."""

import pytest

CALLS = "MPI_Alltoall", "MPI_Scatter", "MPI_Bcast", "MPI_Gather", "MPI_Allgather"
CONFIG = {"algorithms": {"default": "single_copy"}}


def test_the_kernel_copies(launch):
    run = launch("tests/mpi/single_copy", ranks=3, config=CONFIG)
    run.assert_clean()
    if run.stdout != "can read\n":
        pytest.skip("this kernel forbids reading another process")
    run.assert_ran(dict.fromkeys(CALLS, "single_copy"))


def test_a_refused_call_is_made_again_and_the_next_goes_another_way(launch):
    run = launch("tests/mpi/single_copy", "forbidden", ranks=3, config=CONFIG)
    run.assert_clean()
    assert run.stdout == ""
    for call in CALLS:
        assert run.algorithms(call) == {"single_copy": 1, "shared_memory": 1}
        assert any("the kernel forbids" in choice["why"] for choice in run.choices(call))
