"""The part of a program that scripts/time-apps compares."""

from contextlib import contextmanager

from mpi4py import MPI


@contextmanager
def stopwatch():
    """Prints the slowest rank's time."""
    world = MPI.COMM_WORLD
    world.Barrier()
    start = MPI.Wtime()
    yield
    seconds = world.allreduce(MPI.Wtime() - start, MPI.MAX)
    if world.rank == 0:
        print(f"stopwatch {seconds:.6f}")
