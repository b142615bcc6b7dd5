"""Runs programs under collshim and reads what they leave. CS_BUILD_DIR names the build directory."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CS_BUILD_DIR", SOURCE / "build")).resolve()
LIBRARY = BUILD / ".libs" / "libcollshim.so"
COMMAND = BUILD / "collshim"

ALLTOALLS = ("MPI_Alltoall", "MPI_Alltoallv", "MPI_Alltoallw")
SCATTERS = ("MPI_Scatter", "MPI_Scatterv")
REDUCTIONS = ("MPI_Reduce_scatter", "MPI_Reduce_scatter_block")
CALLS = ALLTOALLS + SCATTERS + REDUCTIONS

# The calls in which a rank has one block. Between nodes, the library makes some of the large ones.
ONE_BLOCK_CALLS = tuple(f"MPI_{name}" for name in (
    "Barrier Bcast Gather Gatherv Allgather Allgatherv Reduce Allreduce Scan Exscan".split()))

# What `auto` takes for each call on one node, and for large blocks where ranks share no memory.
ON_ONE_NODE = dict.fromkeys(CALLS, "shared_memory")
BY_MESSAGES = {
    **dict.fromkeys(ALLTOALLS, "windowed"),
    **dict.fromkeys(SCATTERS, "linear"),
    **dict.fromkeys(REDUCTIONS, "ordered"),
}

# All that `auto` takes among up to 8 ranks, by size: without shared memory, and across nodes.
WITHOUT_SHARED_MEMORY = {call: frozenset({"relay", name}) for call, name in BY_MESSAGES.items()}
ACROSS_NODES = {call: names | {"node_aware"} for call, names in WITHOUT_SHARED_MEMORY.items()}
