"""Real programs give the same results bare and preloaded, with no finding, and their calls in the trace."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import build
from harness.transports import ONE_NODE, TWO_NODES, over

HERE = Path(__file__).parent


def installed(program):
    path = shutil.which(program)
    assert path, f"{program} is missing: scripts/install-packages apps"
    return path


def assert_traced(run, transport, calls):
    transport.assert_served(run)
    assert {site["call"] for site in run.summary["sites"]} >= calls
    assert run.summary["checked"] == run.summary["calls"]
    assert run.summary["events"] > 0


@over(ONE_NODE, TWO_NODES)
@pytest.mark.parametrize("program, spectra, calls", [
    ("tests/apps/fftw_transforms", 3, {"MPI_Alltoall", "MPI_Alltoallv"}),
    (HERE / "pencils.py", 3, {"MPI_Alltoallw"}),
], ids=["fftw", "mpi4py-fft"])
def test_transforms(launch, program, spectra, calls, transport):
    if str(program).endswith(".py"):
        build.require_mpi4py("mpi4py_fft")
    else:
        build.require_library("FFTW")
    bare = launch(program, ranks=4, preload=False)
    assert (bare.status, bare.stdout.count("spectrum")) == (0, spectra), str(bare)
    run = launch(program, ranks=4, config=transport.config)
    assert_traced(run, transport, calls)
    assert run.stdout == bare.stdout


@pytest.mark.heavy
@over(ONE_NODE, TWO_NODES)
def test_hpcc(launch, tmp_path, transport):
    def run_and_read(name, **options):
        (tmp_path / name).mkdir()
        shutil.copy(HERE / "hpcc.in", tmp_path / name / "hpccinf.txt")
        run = launch(installed("hpcc"), ranks=4, directory=tmp_path / name, timeout=900, **options)
        report = (tmp_path / name / "hpccoutf.txt").read_text()
        keys = "Success|HPL_(?:N|RnormI|Xnorm1)|PTRANS_residual|MPIRandomAccess_Errors|MPIFFT_(?:N|maxErr)"
        return run, dict(re.findall(rf"^({keys})=(.*)$", report, re.MULTILINE))

    _, expected = run_and_read("bare", preload=False)
    assert (expected["Success"], expected["HPL_N"], len(expected)) == ("1", "600", 8)
    run, results = run_and_read("preloaded", config=transport.config)
    assert_traced(run, transport, {"MPI_Alltoall"})
    assert results == expected


@pytest.mark.heavy
@over(ONE_NODE, TWO_NODES)
def test_quantum_espresso(launch, transport):
    def run_and_read(**options):
        env = {"ESPRESSO_PSEUDO": os.environ.get("ESPRESSO_PSEUDO", "/usr/share/espresso/pseudo")}
        run = launch(installed("pw.x"), "-in", HERE / "silicon.in", ranks=4, env=env, timeout=900, **options)
        found = re.findall(r"^(?:! +total energy| +Total force) += +(\S+)", run.stdout, re.MULTILINE)
        assert len(found) == 2, str(run)
        return run, [float(number) for number in found]

    _, expected = run_and_read(preload=False)
    run, results = run_and_read(config=transport.config)
    assert_traced(run, transport, {"MPI_Alltoall"})
    assert results == pytest.approx(expected, abs=1e-6)
