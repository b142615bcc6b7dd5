"""A program for another MPI than the build's is stopped, with a message that names both."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys

import pytest

from harness import LIBRARY, SOURCE, build, launcher

FOREIGN = SOURCE / "tests/mpi/foreign"
OURS, THEIRS = ("MPICH", "Open MPI") if build.IS_MPICH else ("Open MPI", "MPICH")
SUFFIX = "openmpi" if build.IS_MPICH else "mpich"
LOAD = (sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1]).main()")


def compiled(wrapper, source, target, *options):
    if not shutil.which(f"{wrapper}.{SUFFIX}"):
        pytest.skip(f"there is no {wrapper}.{SUFFIX}")
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("OMPI_", "MPICH_"))}
    subprocess.run([f"{wrapper}.{SUFFIX}", *options, "-o", target, FOREIGN / source], env=plain, check=True)
    return target


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return compiled("mpicc", "start.c", tmp_path_factory.mktemp("foreign") / "start.so", "-shared", "-fPIC")


def run_alone(directory, *command):
    return subprocess.run([*launcher.preloading(*build.sanitizer_runtime(), LIBRARY), *command],
                          cwd=directory, env=launcher.environment(), capture_output=True, text=True,
                          timeout=60)


def assert_stopped(directory, *command):
    process = run_alone(directory, *command)
    if re.search(r"symbol lookup error: \S*/libuc[mpst]\.so", process.stderr):
        pytest.skip("the two MPIs bring different releases of UCX, which the loader refuses to mix")
    assert (process.returncode, process.stdout) == (69, ""), process.stderr
    assert re.fullmatch(rf"collshim: error: {re.escape(str(LIBRARY))} is built for {OURS} {build.MPI_RELEASE}"
                        rf"\.\S+, but this program uses {THEIRS} \D*\d\S+ \(/.*/libmpi[^/]*\)\. Build .*\n",
                        process.stderr)


@pytest.mark.parametrize("wrapper, source", [("mpicc", "start.c"), ("mpifort", "start.F90")])
def test_a_program(tmp_path, wrapper, source):
    assert_stopped(tmp_path, compiled(wrapper, source, tmp_path / "start"))


def test_a_module_that_python_loads(tmp_path, module):
    assert_stopped(tmp_path, *LOAD, module)


def test_a_library_that_collshims_keeps_out(tmp_path):
    """A launcher that the library cannot talk to leaves only its variables."""
    (library,) = build.libraries_of(LIBRARY, "libmpi|libmpich")
    theirs = shutil.copy(library, tmp_path)
    subprocess.run([*build.MPICC, "-c", "-fPIC", FOREIGN / "start.c"], cwd=tmp_path, check=True)
    subprocess.run(["cc", "-shared", "-o", "start.so", "start.o", theirs, "-Wl,--disable-new-dtags",
                    f"-Wl,-rpath,{tmp_path}"], cwd=tmp_path, check=True)

    def started_among(ranks):
        return run_alone(tmp_path, "env", f"OMPI_COMM_WORLD_SIZE={ranks}", *LOAD, tmp_path / "start.so")

    process = started_among(2)
    assert (process.returncode, process.stdout) == (69, ""), process.stderr
    assert f"is built for {OURS}" in process.stderr and f"file name ({theirs})" in process.stderr
    assert started_among(1).stdout == "started\n"
    os.remove(theirs)
    os.symlink(library, theirs)
    assert started_among(2).stdout == "started\n"


def test_mpi4py(tmp_path):
    if build.has_mpi4py() or not importlib.util.find_spec("mpi4py"):
        pytest.skip("this Python has no mpi4py for another MPI")
    assert_stopped(tmp_path, sys.executable, "-c", "from mpi4py import MPI")


def test_a_second_library_that_is_not_used_does_no_harm(launch, module):
    launch("tests/mpi/scripted", env={"LD_PRELOAD": module}).assert_clean()
