"""Small file accesses on 3 ranks through mpi4py, with their results written out."""

import os

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
SCRATCH = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE
DIGITS = numpy.arange(10, dtype="i")
TWO_OF_SIX = MPI.INT.Create_contiguous(2).Create_resized(0, 24).Commit()


def read(access, count):
    found = numpy.full(count, -1, dtype="i")
    access(found)
    return list(found)


def interleaved():
    file = MPI.File.Open(world, "interleaved", SCRATCH)
    displacement = (5 + 2 * world.rank) * 4
    file.Set_view(displacement, MPI.INT, TWO_OF_SIX)
    if world.rank == 0:
        file.Write(DIGITS)
        assert read(lambda found: file.Read_at(0, found), 10) == list(range(10))
    file.Seek(0)
    file.Write_all(DIGITS)
    assert read(lambda found: file.Read_at_all(0, found), 10) == list(range(10))
    file.Set_view(displacement, MPI.INT, MPI.INT)
    world.Barrier()
    if world.rank == 0:
        assert read(file.Read, 30) == [0, 1] * 3 + [2, 3] * 3 + [4, 5] * 3 + [6, 7] * 3 + [8, 9] * 3
    file.Close()
    world.Barrier()
    assert not os.path.exists("interleaved")


def view_on_two_ranks():
    pair = world.Split(0 if world.rank < 2 else MPI.UNDEFINED)
    if not pair:
        return
    file = MPI.File.Open(pair, "view", SCRATCH)
    six_pairs = MPI.INT.Create_contiguous(2).Create_contiguous(6).Commit()
    file.Set_view(20, MPI.INT, six_pairs)
    displacement, etype, filetype, datarep = file.Get_view()
    assert (displacement, etype, datarep) == (20, MPI.INT, "native")
    assert (filetype.size, filetype.lb, filetype.extent) == (48, 0, 48)

    file.Seek(3)
    file.Seek_shared(5)
    file.Set_view(20, MPI.INT, six_pairs)
    assert (file.Get_position(), file.Get_position_shared()) == (0, 0)
    file.Close()


def external32():
    file = MPI.File.Open(world, "external32", SCRATCH)
    file.Set_view(8 * world.rank, MPI.INT, TWO_OF_SIX, "external32")
    file.Write_all_begin(DIGITS)
    file.Write_all_end(DIGITS)
    world.Barrier()
    assert read(lambda found: file.Read_at(0, found), 10) == list(range(10))
    file.Close()


for example in interleaved, view_on_two_ranks, external32:
    example()
