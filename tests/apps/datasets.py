"""Writes datasets.h5 through h5py, by columns, and reads it back by rows."""

import h5py
import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
VALUES = numpy.arange(90 * 70, dtype="f4").reshape(90, 70)
LAYOUTS = {
    "contiguous": {},
    "chunked": {"chunks": (16, 24)},
    "compressed": {"chunks": (16, 24), "compression": "gzip", "shuffle": True},
}
mine = slice(world.rank, None, world.size)

with h5py.File("datasets.h5", "w", driver="mpio", comm=world) as file:
    file.attrs["ranks"] = world.size
    for name, layout in LAYOUTS.items():
        dataset = file.create_dataset(name, VALUES.shape, VALUES.dtype, **layout)
        with dataset.collective:
            dataset[:, mine] = VALUES[:, mine]

with h5py.File("datasets.h5", "r", driver="mpio", comm=world) as file:
    for name in LAYOUTS:
        dataset = file[name]
        found = numpy.zeros_like(VALUES[mine])
        # Plain indexing takes a short cut that is never collective.
        with dataset.collective:
            dataset.read_direct(found, mine)
        assert numpy.array_equal(found, VALUES[mine]), name

if world.rank == 0:
    print("read back")
