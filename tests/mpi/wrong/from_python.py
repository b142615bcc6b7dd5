"""Mistakes from mpi4py. Usage: from_python.py [--twin] CASE...

For each case rank 0 prints the name, and the error class that each rank caught.
"""

import sys

import numpy as np
from mpi4py import MPI

WRONG = "--twin" not in sys.argv
RANK, SIZE = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
ODD = WRONG and RANK == 1


def default_dtype_against_int32(comm, received):
    comm.Scatter(np.arange(2 * SIZE, dtype=None if WRONG else "i"), received[:2])


def default_dtype_called_mpi_int(comm, received):
    comm.Scatter([np.arange(2 * SIZE, dtype=None if WRONG else "i"), MPI.INT], [received[:2], MPI.INT])


def floats_against_ints(comm, received):
    comm.Alltoall(np.zeros(2 * SIZE, dtype="f" if ODD else "i"), received)


def objects_against_buffers(comm, received):
    if ODD:
        comm.scatter(None)
    else:
        comm.Scatter(np.zeros(3 * SIZE, dtype="i"), received[:3])


def broadcast_of_default_dtype(comm, received):
    comm.Bcast(np.arange(2, dtype=None if WRONG else "i") if RANK == 0 else received[:2])


def found_in_wait(comm, received):
    values = np.zeros(2, dtype="f" if ODD else "i")
    comm.Iallreduce(MPI.IN_PLACE, values).Wait()


def leaves_on_an_exception(comm, received):
    """Ends the job."""
    if ODD:
        raise ValueError("no input")
    comm.Alltoall(np.zeros(2 * SIZE, dtype="i"), received)


def run(case):
    comm = MPI.COMM_WORLD.Dup()
    comm.name = case.__name__
    received = np.full(2 * SIZE, -1, dtype="i")
    caught = MPI.SUCCESS
    try:
        case(comm, received)
    except MPI.Exception as error:
        caught = error.Get_error_class()
        assert (received == -1).all()
    assert comm.alltoall([(RANK, peer) for peer in range(SIZE)]) == [(peer, RANK) for peer in range(SIZE)]
    names = {MPI.SUCCESS: "SUCCESS", MPI.ERR_COUNT: "COUNT", MPI.ERR_TYPE: "TYPE"}
    classes = MPI.COMM_WORLD.gather(names[caught])
    if RANK == 0:
        print(case.__name__, *classes, flush=True)
    comm.Free()


for name in sys.argv[1:]:
    if name != "--twin":
        run(globals()[name])
