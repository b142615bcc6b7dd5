"""The leaders' messages between nodes: see mpi/agreement_messages.c."""

import pytest

from harness.transports import TWO_NODES

PROGRAM = "tests/mpi/agreement_messages"


def test_a_payload_may_end_anywhere_in_a_fragment(launch):
    run = launch(PROGRAM, "sizes", config=TWO_NODES.config)
    run.assert_clean()
    run.assert_ran({"MPI_Allgather": "relay"})


@pytest.mark.parametrize("single_copy", ["none", "cma"])
def test_a_message_that_was_given_up_is_discarded(launch, single_copy):
    run = launch(PROGRAM, "given_up", config={"check": {"on_error": "raise"}, **TWO_NODES.config},
                 env={"OMPI_MCA_btl_vader_single_copy_mechanism": single_copy})
    assert run.status == 0, str(run)
    assert [finding["code"] for finding in run.findings] == ["call-mismatch"]
    assert "errno = 14" not in run.stderr and "relay" in run.algorithms("MPI_Alltoall")
