"""For 4 ranks: a sparse, skewed MPI_Alltoallv on the world, and an MPI_Alltoall in place on its halves."""

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
half = world.Split(world.rank // 2)

# 1000 doubles to the next rank, 500 to the one before, and none to the rest.
send_counts = [[0, 1000, 0, 500][(peer - world.rank) % 4] for peer in range(4)]
receive_counts = [[0, 1000, 0, 500][(world.rank - peer) % 4] for peer in range(4)]
for _ in range(200):
    world.Alltoallv([numpy.ones(1500), send_counts], [numpy.empty(1500), receive_counts])
for _ in range(30):
    half.Alltoall(MPI.IN_PLACE, numpy.ones(2 * 3))
