"""Single cases, chosen by name, that each need a job of their own."""

import resource
import sys

import numpy as np
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
CREATE = MPI.MODE_CREATE | MPI.MODE_RDWR


def data_sieving():
    """Rank 0's independent writes read and write back the holes, into which rank 1 writes collectively."""
    count = 4096
    file = MPI.File.Open(MPI.COMM_SELF, "data", CREATE)
    file.Set_view(4 * WORLD.rank, MPI.INT, MPI.INT.Create_vector(count, 1, 2).Commit())
    for value in range(1, 21):
        values = np.full(count, value, dtype="i")
        WORLD.Barrier()
        if WORLD.rank == 1:
            file.Write_at_all(0, values)
        for _ in range(60 if WORLD.rank == 0 else 0):
            file.Write_at(0, values)
        WORLD.Barrier()
        assert (np.fromfile("data", dtype="i")[WORLD.rank::2] == value).all()
    file.Close()


def many_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
    files = [MPI.File.Open(MPI.COMM_SELF, f"data{index}", CREATE) for index in range(180)]
    for index, file in enumerate(files):
        file.Write_all(np.array([index], dtype="i"))
        file.Close()
        assert list(np.fromfile(f"data{index}", dtype="i")) == [index]


def shared_pointer_against_the_mode():
    MPI.File.Open(WORLD, "data", CREATE).Close()
    file = MPI.File.Open(WORLD, "data", MPI.MODE_RDONLY)
    file.Write_ordered(np.zeros(1, dtype="i"))


def wrapped_past_a_root_in_place():
    counts = [10**9] * 4
    displacements = [0, 10**9, 2 * 10**9, 3 * 10**9 - 2**32]
    vast = MPI.memory.fromaddress(np.zeros(1).ctypes.data, 4 * 10**9)
    if WORLD.rank == 1:
        WORLD.Scatterv([vast, counts, displacements, MPI.BYTE], MPI.IN_PLACE, root=1)
    else:
        WORLD.Scatterv(None, [vast, 10**9, MPI.BYTE], root=1)


globals()[sys.argv[1]]()
