"""HDF5 and PnetCDF run on collshim's file access with no finding, and write what they write without it."""

import shutil
import subprocess
from pathlib import Path

import pytest

from harness import build, launcher
from harness.files import OMPIO, ROMIO, accesses, served
from harness.transports import ONE_NODE, TWO_NODES

# The program, its file, and the tool that compares two such files.
PROGRAMS = {
    "hdf5": ("tests/apps/hdf5_datasets", "datasets.h5", "h5diff"),
    "h5py": (Path(__file__).with_name("datasets.py"), "datasets.h5", "h5diff"),
    "pnetcdf": ("tests/apps/pnetcdf_variables", "variables.nc", "ncmpidiff"),
}
SETTINGS = [(ONE_NODE, OMPIO), (TWO_NODES, OMPIO), (ONE_NODE, ROMIO)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_same_file_as_without_collshim(launch, tmp_path, name):
    program, file, tool = PROGRAMS[name]
    if name == "h5py":
        build.require_mpi4py("h5py")
    else:
        build.require_library(name.upper())
    assert shutil.which(tool), f"{tool} is missing: scripts/install-packages test"
    bare = launch(program, ranks=4, preload=False, directory=tmp_path / "bare")
    if "h5py was built without MPI support" in bare.stderr:
        pytest.skip("this h5py is built without MPI")
    assert (bare.status, bare.stdout) == (0, "read back\n"), str(bare)

    for number, (transport, component) in enumerate(SETTINGS):
        directory = tmp_path / f"preloaded-{number}"
        run = launch(program, ranks=4, config=transport.config, env=component, directory=directory)
        run.assert_clean()
        assert run.stdout == bare.stdout
        for way in "read", "write":
            assert "two_phase" in served(run, way) and "library" not in served(run, way), accesses(run, way)
        places = {site["place"].get("file", "") for site in run.summary["sites"] if "_all" in site["call"]}
        assert {Path(place).stem for place in places} == {Path(program).stem}
        compared = subprocess.run([tool, tmp_path / "bare" / file, directory / file], capture_output=True,
                                  encoding="utf-8", env=launcher.environment(), timeout=60)
        assert compared.returncode == 0 and "not comparable" not in compared.stdout, compared
