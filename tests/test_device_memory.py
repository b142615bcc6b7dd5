"""A GPU buffer on one rank sends the call to the library on all, and nothing else about a runtime does."""

import pytest

from harness import BUILD, CALLS, ONE_BLOCK_CALLS
from harness.transports import TWO_NODES

CUDA, ROCM, LEVEL_ZERO = (BUILD / f"tests/mpi/.libs/lib{name}.so.1"
                          for name in ("cuda", "hsa-runtime64", "ze_loader"))
MOVED = {*CALLS, *ONE_BLOCK_CALLS, "MPI_File_write_at_all", "MPI_File_read_at_all"}


@pytest.mark.parametrize("runtimes, config", [
    pytest.param([CUDA], {}, id="cuda"),
    pytest.param([ROCM], {}, id="rocm"),
    pytest.param([LEVEL_ZERO], {}, id="level_zero"),
    pytest.param([CUDA, ROCM, LEVEL_ZERO], TWO_NODES.config, id="all_on_two_nodes"),
    pytest.param([LEVEL_ZERO, ROCM], {"check": {"calls": "none"}}, id="checks_off"),
])
def test_the_runtime_is_asked_about_each_buffer(launch, runtimes, config):
    run = launch("tests/mpi/device_memory", *runtimes, ranks=3, config=config)
    run.assert_clean()
    assert len(run.events) == 3
    for events in run.events.values():
        calls = [event["args"] for event in events if event["name"] in MOVED]
        places = ["device" if call["algorithm"] == "library" else "host" for call in calls]
        assert places == run.stdout.split()
        if config != TWO_NODES.config:
            assert all("GPU" in call["why"] for call in calls if call["algorithm"] == "library")
