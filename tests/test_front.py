"""One libcollshim.so and one command for every MPI."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, COMMAND, LIBRARY, SOURCE, build, launcher
from harness.foreign import FOREIGN, LOAD, SUFFIX, compiled, copy_libdir, copy_tree, run_alone, tool
from harness.installed import shell

MODULE = ("-shared", "-fPIC")


def by(compiler, target, source, *flags):
    shell(*compiler, "-D_GNU_SOURCE", "-g", "-o", target, FOREIGN / source, *flags)
    return target


@pytest.mark.parametrize("path", [LIBRARY, COMMAND], ids=["front", "command"])
def test_needs_no_mpi(path):
    assert build.libraries_of(path, "libc") and not build.libraries_of(path, r"libmpi\w*")
    assert "MPI" not in build.output_of("nm", "--dynamic", "--undefined-only", path)


def test_a_shell_gets_the_front_and_nothing_else(tmp_path):
    def mapped(front):
        return set(re.findall(r"/.*", run_alone(tmp_path, "cat", "/proc/self/maps", front=front).stdout))

    added = mapped(LIBRARY) - mapped(None)
    assert str(LIBRARY) in added and not any(re.search("libmpi|backend", path) for path in added)
    assert build.SANITIZERS or added == {str(LIBRARY)}


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="reads x86-64 code")
def test_a_call_costs_one_jump():
    code = build.output_of("objdump", "--disassemble", "--no-show-raw-insn", LIBRARY)
    body = re.search(r"<(?:P?|cs_jump_)MPI_Allreduce>:\n(.*?)\n\n", code, re.DOTALL)[1]
    assert re.findall(r":\t(?!endbr)(\w+)", body) == ["jmp"]


@build.without_sanitizers("this front would need it too")
def test_without_jumps_as_on_other_processors(launch, tmp_path):
    front, definitions = copy_libdir(tmp_path), shlex.split(build.configured("DEFS"))
    shell("cc", "-D_GNU_SOURCE", "-DCS_WITHOUT_JUMPS", '-DCS_LIBDIR=""', *definitions,
          f"-I{SOURCE}/src", "-fvisibility=hidden", *MODULE, "-o", front, *SOURCE.glob("src/front/*.c"),
          SOURCE / "src/base/dynamic.c", SOURCE / "src/base/stderr.c", "-pthread", "-ldl")
    run = launch("share/examples/wrong_counts", preload=False, env={"LD_PRELOAD": front})
    assert run.status == 86, str(run)
    assert [frame["function"] for frame in run.findings[0]["ranks"][0]["stack"]] == ["migrate", "main"]


def test_the_backend_takes_little_of_the_loaders_spare_thread_storage():
    """glibc has 1,664 bytes for all that a process loads late. Keep a thread's larger things elsewhere."""
    segments = build.output_of("readelf", "--segments", "--wide", build.BACKEND)
    assert int(re.search(r"^ +TLS(?: +\S+){4} +(\S+)", segments, re.MULTILINE)[1], 16) <= 512


@build.without_sanitizers("the program would need it too")
def test_where_none_is_left_the_message_says_how_to_get_more(tmp_path):
    """Python opens libraries with 64 bytes each until the loader refuses."""
    module = by(build.MPICC, tmp_path / "start.so", "start.c", *MODULE)
    by(["cc"], tmp_path / "storage.so", "storage.c", *MODULE)
    script = """import ctypes, shutil, sys
module = ctypes.CDLL(sys.argv[1])
for count in range(int(sys.argv[2])):
    try:
        ctypes.CDLL(shutil.copy("storage.so", f"./storage{count}.so"))
    except OSError:
        print(count, flush=True)
        break
module.main()"""
    refused = run_alone(tmp_path, sys.executable, "-c", script, module, "1000")
    assert refused.returncode == 69 and "scripts/build" not in refused.stderr, refused.stderr
    (setting,) = re.findall(r"GLIBC_TUNABLES=\S+", refused.stderr)
    process = run_alone(tmp_path, "env", setting, sys.executable, "-c", script, module, refused.stdout)
    assert process.returncode == 0 and "0 calls checked" in process.stderr, process.stderr


@pytest.mark.parametrize("form", ["program", "module", "global_module", "no_mpi"])
def test_a_probe_finds_what_it_would_without_collshim(tmp_path, form):
    flags = ("-Wl,--no-as-needed", *MODULE * form.endswith("module"))
    probe = by(["cc"] if form == "no_mpi" else build.MPICC, tmp_path / "probe", "probe.c", *flags)
    load = LOAD[-1].replace("[1])", "[1], ctypes.RTLD_GLOBAL)") if form == "global_module" else LOAD[-1]
    command = [*LOAD[:-1], load, probe] if form.endswith("module") else [probe]
    bare, ours = (run_alone(tmp_path, *command, front=front) for front in (None, LIBRARY))
    assert (ours.returncode, ours.stdout) == (0, bare.stdout), ours.stderr
    assert re.search(r"weak MPIX?_\w+ 0", bare.stdout)
    assert ("weak MPI_Init 1" in bare.stdout) == ("calls checked" in ours.stderr) == (form != "no_mpi")


def test_a_call_that_the_library_lacks_returns_an_error(tmp_path):
    name = "MPIX_Bcast_init" if build.IS_MPICH else "MPI_Bcast_c"
    process = run_alone(tmp_path, by(["cc"], tmp_path / "app", "lacking.c"), name, build.MPI_LIBRARY)
    assert (process.returncode, process.stdout) == (0, "returned 1\n"), process.stderr
    assert "a call that its MPI library does not have" in process.stderr


@pytest.mark.parametrize("is_module", [False, True], ids=["program", "module"])
def test_a_serial_stand_in_for_mpi_keeps_its_calls(tmp_path, is_module):
    """Optimised, the last call is a jump, and has no caller in the module."""
    serial = by(["cc"], tmp_path / "libserial.so", "serial.c", *MODULE)
    shell(*build.MPICC, "-O2", "-c", "-fPIC", FOREIGN / "start.c", cwd=tmp_path)
    shell("cc", *MODULE * is_module, "-o", "app", "start.o", serial, cwd=tmp_path)
    process = run_alone(tmp_path, *LOAD * is_module, tmp_path / "app")
    assert (process.returncode, process.stdout, process.stderr) == (0, "serial\nstarted\n", "")


def test_the_front_is_named_by_a_path_that_the_program_leaves(tmp_path):
    module = by(build.MPICC, tmp_path / "start.so", "start.c", *MODULE)
    copy_libdir(tmp_path / "lib")
    (tmp_path / "elsewhere").mkdir()
    process = run_alone(tmp_path, sys.executable, "-c", f"import os; os.chdir('elsewhere'); {LOAD[-1]}",
                        module, front="lib/libcollshim.so")
    assert process.returncode == 0 and "0 calls checked" in process.stderr, process.stderr


@build.without_sanitizers("the program would need it too")
def test_the_linker_drops_mpi_since_the_front_has_all_calls(launch, tmp_path):
    program = by(build.MPICC, tmp_path / "app", "start.c", "-Wl,--as-needed", f"-L{LIBRARY.parent}",
                 "-lcollshim", f"-Wl,-rpath,{LIBRARY.parent}")
    assert not build.libraries_of(program, r"libmpi\w*")
    run = launch(program, preload=False)
    run.assert_clean()
    assert run.stdout.replace("\n", "") == "started" * 2 and run.summary["ranks"] == 2


def add_backend(libdir, name, built, **changes):
    """`built` is a backend for the other MPI. Its command prints where it lies."""
    (library,) = build.libraries_of(built, "libmpi|libmpich")
    directory = libdir / "collshim" / name
    directory.mkdir()
    shutil.copy(built, directory / build.BACKEND.name)
    keys = {"collshim": build.configured("VERSION"), "kind": SUFFIX, "version": "0.0", "has": "PMPI_Init",
            "library": os.path.realpath(library), "soname": os.path.basename(library), **changes}
    (directory / "backend.txt").write_text("".join(f"{key}={value}\n" for key, value in keys.items()))
    (directory / "collshim-mpi").write_text(f'#!/bin/sh\necho {name} "$@"\n')
    (directory / "collshim-mpi").chmod(0o755)


@pytest.fixture(scope="module")
def other_backend(tmp_path_factory):
    return compiled("mpicc", "backend.c", tmp_path_factory.mktemp("backend") / "backend.so", *MODULE,
                    "-D_GNU_SOURCE", f"-I{SOURCE}/src", "-Wl,--no-as-needed")


@pytest.mark.parametrize("wrapper, source, flags", [
    ("mpicc", "start.c", ()), ("mpicc", "start.c", MODULE), ("mpifort", "start.F90", ())],
    ids=["c", "module", "fortran"])
def test_each_program_gets_the_backend_for_its_library(tmp_path, other_backend, wrapper, source, flags):
    front = copy_libdir(tmp_path)
    add_backend(tmp_path, "a-copy", other_backend, library="/elsewhere")
    add_backend(tmp_path, "its-own", other_backend)
    add_backend(tmp_path, "later", other_backend, has="PMPI_Of_a_later_release")
    add_backend(tmp_path, "z-copy", other_backend, library="/elsewhere")
    program = compiled(wrapper, source, tmp_path / "app", *flags)
    process = run_alone(tmp_path, *LOAD * bool(flags), program, front=front)
    assert process.returncode == 0 and f"by {tmp_path}/collshim/its-own/" in process.stdout, process.stderr
    ours = run_alone(tmp_path, by(build.MPICC, tmp_path / "ours", "start.c"), front=front)
    assert ours.returncode == 0 and "0 calls checked" in ours.stderr


def under(mpiexec, *command, **variables):
    return subprocess.run(["timeout", "-k", "5", "120", mpiexec, "-n", "1", *command], capture_output=True,
                          text=True, stdin=subprocess.DEVNULL, env=launcher.environment(**variables))


def test_bench_and_tune_use_the_mpi_that_launched_them(launch, tmp_path, other_backend):
    command, front = copy_tree(tmp_path)
    refused = under(tool("mpiexec"), command, "bench")
    assert refused.returncode == 69 and "has no backend for the MPI of /usr/bin/" in refused.stderr
    add_backend(front.parent, "theirs", other_backend)
    assert under(tool("mpiexec"), command, "bench", "--json").stdout == "theirs bench --json\n"
    assert under(tool("mpiexec"), command, "tune", "--output", "a").stdout == "theirs tune --output a\n"
    run = launch(command, "bench", "--case", "alltoall-8B", "--seconds", "0.01", "--json", preload=False)
    run.assert_clean()
    assert {case["status"] for case in json.loads(run.stdout)["cases"]} == {"timed"}


def test_with_no_launcher_bench_uses_the_library_of_the_mpiexec_on_the_path(tmp_path, other_backend):
    command, front = copy_tree(tmp_path)
    add_backend(front.parent, "theirs", other_backend)
    (front.parent / "collshim/theirs/collshim-mpi").write_text('#!/bin/sh\necho "$LD_PRELOAD"\n')
    prefix = tmp_path / "mpi"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "lib").mkdir()
    (prefix / "bin/mpiexec").touch()
    library = shutil.copy(*build.libraries_of(other_backend, "libmpi|libmpich"), prefix / "lib/libmpi.so")
    assert shell(command, "bench", PATH=f"/absent:{prefix}/bin") == f"{library}\n"


def test_the_command_serves_without_any_backend(launch, tmp_path):
    command, front = copy_tree(tmp_path)
    shutil.rmtree(front.parent / "collshim" / build.BACKEND.parent.name)
    run = launch("share/examples/wrong_counts")
    for arguments in (["report", "--fail-on", "never", run.output], ["explain", "stall"], ["bench", "--list"],
                      ["config", "which", "allreduce", "--block-bytes", "8", "--ranks", "4"],
                      ["tune", "--help"]):
        assert shell(command, *arguments) == shell(COMMAND, *arguments) != ""


@pytest.mark.mpich
@pytest.mark.skipif("CS_OTHER_BUILD_DIR" not in os.environ, reason="needs a build for another MPI")
@pytest.mark.parametrize("is_first", [True, False], ids=["ours_first", "ours_last"])
def test_two_builds_install_side_by_side(tmp_path, is_first):
    builds = [BUILD, SOURCE / os.environ["CS_OTHER_BUILD_DIR"]]
    for each in builds if is_first else reversed(builds):
        shell("make", "-s", "-C", each, "install", f"prefix={tmp_path}", MAKEFLAGS="")
    assert len(list(tmp_path.glob("lib/collshim/*/backend.txt"))) >= 2
    for each in builds:
        (mpiexec,) = re.findall(r"^MPIEXEC = (.*)", Path(each, "Makefile").read_text(), re.MULTILINE)
        process = under(mpiexec, *launcher.preloading(*build.sanitizer_runtime()), tmp_path / "bin/collshim",
                        "exec", each / "share/examples/heat", COLLSHIM_OUTPUT=tmp_path / "out")
        assert process.returncode == 0, process.stderr
        assert re.search(r"collshim: [1-9][\d,]* calls checked, 0 errors", process.stderr)
