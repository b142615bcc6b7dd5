"""h5py writes a 256^3 array of doubles that is split along its last axis, to a new file."""

import h5py
import numpy
from mpi4py import MPI

from stopwatch import stopwatch

SIDE = 256
world = MPI.COMM_WORLD
first, end = (SIDE * rank // world.size for rank in (world.rank, world.rank + 1))
values = numpy.random.default_rng(world.rank).random((SIDE, SIDE, end - first))

with stopwatch(), h5py.File("cube.h5", "w", driver="mpio", comm=world) as file:
    cube = file.create_dataset("cube", (SIDE, SIDE, SIDE), values.dtype)
    with cube.collective:
        cube[:, :, first:end] = values
