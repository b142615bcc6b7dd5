"""Small calls on 4 ranks through mpi4py, with their results written out."""

import struct
from itertools import accumulate

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
rank = world.rank
TYPES = {"c": MPI.CHAR, "i": MPI.INT, "f": MPI.FLOAT, "d": MPI.DOUBLE}


def ints(values):
    return numpy.array(values, dtype="i")


def unset(count):
    return ints([-1] * count)


def expect(actual, *by_rank):
    assert list(actual) == list(by_rank[rank]), f"rank {rank} has {actual}, not {by_rank[rank]}"


def starts(counts):
    return [0, *accumulate(counts[:-1])]


def record(kinds, *values):
    """The fields side by side without padding, as Alltoallw takes them."""
    places = starts([struct.calcsize(kind) for kind in kinds])
    return [bytearray(struct.pack("=" + kinds, *values)), [1] * 4, places, [TYPES[kind] for kind in kinds]]


def alltoall():
    received, both = unset(4), ints(range(4))
    world.Alltoall(ints(range(4)), received)
    world.Alltoall(MPI.IN_PLACE, both)
    for result in received, both:
        expect(result, [0] * 4, [1] * 4, [2] * 4, [3] * 4)


def alltoallv():
    counts = [[2, 3, 1, 2], [3, 2, 2, 1], [2, 1, 3, 2], [1, 2, 2, 3]]
    row, column, received = counts[rank], [each[rank] for each in counts], unset(8)
    world.Alltoallv([ints(range(8)), row, starts(row), MPI.INT], [received, column, starts(column), MPI.INT])
    expect(received, [0, 1, 0, 1, 2, 0, 1, 0], [2, 3, 4, 3, 4, 2, 1, 2],
           [5, 5, 6, 3, 4, 5, 3, 4], [6, 7, 7, 6, 7, 5, 6, 7])


def alltoallv_in_place():
    counts, both = [[2, 3, 1, 2], [3, 1, 2, 2], [1, 2, 2, 3], [2, 2, 3, 1]][rank], ints(range(8))
    world.Alltoallv(MPI.IN_PLACE, [both, counts, starts(counts), MPI.INT])
    expect(both, [0, 1, 0, 1, 2, 0, 0, 1], [2, 3, 4, 3, 1, 2, 2, 3],
           [5, 4, 5, 3, 4, 4, 5, 6], [6, 7, 6, 7, 5, 6, 7, 7])


def alltoallw():
    values = b"a", 1, 1.5, 3.2
    kinds = "cifd"[rank] * 4
    received = record(kinds, *[0 if rank else b"\0"] * 4)
    world.Alltoallw(record("cifd", *values), received)
    expect(struct.unpack("=" + kinds, received[0]), *([value] * 4 for value in values))


def alltoallw_in_place():
    kinds = ["cifd", "ifdc", "fdci", "dcif"][rank]
    before = [(b"a", 1, 1.5, 3.2), (2, 2.5, 4.2, b"b"), (3.5, 5.2, b"c", 3), (6.2, b"d", 4, 4.5)]
    both = record(kinds, *before[rank])
    world.Alltoallw(MPI.IN_PLACE, both)
    expect(struct.unpack("=" + kinds, both[0]),
           (b"a", 2, 3.5, 6.2), (1, 2.5, 5.2, b"d"), (1.5, 4.2, b"c", 4), (3.2, b"b", 3, 4.5))


def reduce_scatter_block():
    received, both = unset(2), ints(range(8))
    world.Reduce_scatter_block(ints(range(8)), received, MPI.SUM)
    world.Reduce_scatter_block(MPI.IN_PLACE, both, MPI.SUM)
    sums = [0, 4], [8, 12], [16, 20], [24, 28]
    expect(received, *sums)
    expect(both, *(each + [2, 3, 4, 5, 6, 7] for each in sums))


def reduce_scatter():
    counts = [2, 3, 1, 2]
    received = unset(counts[rank])
    world.Reduce_scatter(ints(range(8)), received, counts, MPI.SUM)
    expect(received, [0, 4], [8, 12, 16], [20], [24, 28])


def scatter():
    sent, received, again = ints(range(8)) if rank == 2 else None, unset(2), unset(2)
    world.Scatter(sent, received, root=2)
    expect(received, [0, 1], [2, 3], [4, 5], [6, 7])
    world.Scatter(sent, MPI.IN_PLACE if rank == 2 else again, root=2)
    expect(again, [0, 1], [2, 3], [-1, -1], [6, 7])


def scatterv():
    counts = [1, 2, 3, 4]
    received = unset(counts[rank])
    world.Scatterv([ints(range(10, 20)), counts, starts(counts), MPI.INT], received, root=2)
    expect(received, [10], [11, 12], [13, 14, 15], [16, 17, 18, 19])


def objects():
    things = [None, "text" * 100, {"key": [1.5, 2]}, (3, b"bytes")]
    assert world.scatter(things if rank == 2 else None, root=2) == things[rank]
    assert world.alltoall([(rank, thing) for thing in things]) == [(peer, things[rank]) for peer in range(4)]


for example in (alltoall, alltoallv, alltoallv_in_place, alltoallw, alltoallw_in_place, reduce_scatter_block,
                reduce_scatter, scatter, scatterv, objects):
    example()
