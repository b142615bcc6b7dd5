"""The config for CI, and the recipes of docs/ci.md."""

import json
import re
import shlex
import shutil
import subprocess

from harness import COMMAND, SOURCE
from harness.build import MPICC, MPIEXEC
from harness.launcher import environment
from harness.reports import read, report

PAGE = (SOURCE / "docs/ci.md").read_text()
CONFIG = SOURCE / "share/configs/ci.json"


def test_the_config_only_checks(launch):
    run = launch("tests/mpi/reported", "shift", config=str(CONFIG))
    assert (run.status, run.stderr) == (0, "")
    assert run.algorithms("MPI_Alltoallv") == {"library": 10} and run.summary["checked"] == 10
    assert read("json", run.output)["advice"][-1]["text"].endswith("asks for that in algorithms.default.")
    check = run.summary["config"]["check"]
    assert (check["stall_seconds"], check["on_stall"]) == (30, "abort")


def test_the_ctest_recipe(tmp_path):
    prefix, project, build = tmp_path / "prefix", tmp_path / "project", tmp_path / "build"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/collshim").symlink_to(COMMAND)
    shutil.copytree(CONFIG.parent, prefix / "share/collshim/configs")
    project.mkdir()
    shutil.copy(SOURCE / "tests/mpi/reported.c", project / "app.c")
    (project / "CMakeLists.txt").write_text(re.search("```cmake\n(.*?)```", PAGE, re.S)[1])

    def run(*command):
        return subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=120)

    for step in (["-S", project, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Debug",
                  f"-DMPIEXEC_EXECUTABLE={shutil.which(MPIEXEC)}",
                  f"-DMPI_C_COMPILER={shutil.which(MPICC[0])}"], ["--build", build]):
        process = run("cmake", *step)
        assert process.returncode == 0, process.stdout + process.stderr

    process = run("ctest", "--test-dir", build, "--output-on-failure")
    failed = re.findall(r"\d+ - (\S+) \(Failed\)", process.stdout)
    assert sorted(failed) == ["collshim_report", "migrate"], process.stdout
    assert "seen 1 time in 1 run: migrate" in process.stdout
    (result,) = read("sarif", build / "collshim-out", "--min-runs", "2", cwd=project, status=86)["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "app.c"

    # The commands of the GitHub and GitLab recipes, of which only the verdict fails.
    commands = re.findall(r"^ +(?:- )?(?:run: )?collshim report (.*)$", PAGE, re.M)
    assert len(commands) == 6
    for command in commands:
        report(*shlex.split(command), cwd=tmp_path, status=0 if "never" in command else 86)
    assert json.loads((tmp_path / "collshim.sarif").read_text())["version"] == "2.1.0"

    # A second round starts afresh.
    process = run("ctest", "--test-dir", build, "-R", "shift")
    assert process.returncode == 0 and "collshim_report" in process.stdout, process.stdout
