"""mpi4py-fft's pencil transforms against NumPy's. Prints a hash of each spectrum, to compare between runs."""

import hashlib

import numpy
from mpi4py import MPI
from mpi4py_fft import PFFT

world = MPI.COMM_WORLD

for shape, dtype in ((64, 64, 64), complex), ((31, 18, 25), complex), ((20, 33, 14), float):
    whole = numpy.random.default_rng(1).random(shape).astype(dtype)
    reference = (numpy.fft.fftn if dtype is complex else numpy.fft.rfftn)(whole) / whole.size
    # Estimated plans are the same in every run, and so is their rounding.
    fft = PFFT(world, shape, dtype=dtype, planner_effort="FFTW_ESTIMATE")
    mine = whole[fft.local_slice(False)]
    spectrum = fft.forward(mine).copy()
    numpy.testing.assert_allclose(spectrum, reference[fft.local_slice(True)], atol=1e-13)
    numpy.testing.assert_allclose(fft.backward(spectrum), mine, atol=1e-13)
    fft.destroy()
    parts = world.gather(spectrum.tobytes())
    if world.rank == 0:
        print("spectrum", hashlib.sha256(b"".join(parts)).hexdigest())
