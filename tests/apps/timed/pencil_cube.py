"""mpi4py-fft's transform of a 128^3 cube, forth and back. Estimated plans are alike in every run."""

import numpy
from mpi4py import MPI
from mpi4py_fft import PFFT, newDistArray

from stopwatch import stopwatch

fft = PFFT(MPI.COMM_WORLD, (128, 128, 128), dtype=complex, planner_effort="FFTW_ESTIMATE")
field = newDistArray(fft, False)
field[:] = numpy.random.default_rng(1).random(field.shape)

with stopwatch():
    for _ in range(10):
        fft.backward(fft.forward(field), field)
fft.destroy()
